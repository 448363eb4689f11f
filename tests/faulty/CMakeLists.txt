# Takes nodes and runs the runtime's own kernels for them. The mutation benchmark uses it too.
add_library(kernel_wrapper STATIC wrapper/operand.cpp wrapper/operator_names.cpp
                                  wrapper/wrapped_node.cpp wrapper/wrapping_delegate.cpp)
target_include_directories(kernel_wrapper PUBLIC . ${PROJECT_SOURCE_DIR}/src)

add_library(faulty_delegate MODULE faulty_delegate.cpp process_faults.cpp settings.cpp)
target_link_libraries(faulty_delegate PRIVATE kernel_wrapper)

function(add_unusable_delegate name abi_version)
  add_library(${name} MODULE unusable_delegate.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name} PRIVATE ABI_VERSION="${abi_version}")
  add_dependencies(faulty_delegate ${name})
endfunction()
add_unusable_delegate(faulty_delegate_abi2 2.0.0)
add_unusable_delegate(faulty_delegate_empty 1.0.0)
