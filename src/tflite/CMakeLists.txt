find_package(FlatBuffers REQUIRED)
opvet_module(tflite USES opvet_graph flatbuffers::flatbuffers)
