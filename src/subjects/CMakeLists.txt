opvet_module(subjects USES opvet_graph opvet_tflite ${CMAKE_DL_LIBS})
