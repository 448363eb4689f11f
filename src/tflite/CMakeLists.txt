opvet_module(tflite USES opvet_graph flatbuffers::flatbuffers)
