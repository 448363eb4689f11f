add_library(sample_delegate MODULE sample_delegate/delegate.cpp sample_delegate/elementwise.cpp
                                   sample_delegate/partition.cpp)
# For subjects/tflite_abi.h alone: the delegate links nothing of opvet's.
target_include_directories(sample_delegate PRIVATE ${PROJECT_SOURCE_DIR}/src)

add_library(relu_plugin MODULE relu_plugin.cpp)
target_link_libraries(relu_plugin PRIVATE opvet_plugin_api)
