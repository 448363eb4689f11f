find_package(flatbuffers REQUIRED NAMES FlatBuffers)
opvet_module(settings USES opvet_graph flatbuffers::flatbuffers)
