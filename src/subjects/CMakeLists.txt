opvet_module(subjects USES opvet_graph opvet_tflite opvet_plugin_api ${CMAKE_DL_LIBS})
