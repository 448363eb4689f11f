# No package has the library's OpenGL ES back end, so what GCScale needs is compiled from its source.
set(source ${OPVET_DEPS_DIR}/arm-compute-20.08-source)
set(core AccessWindowAutoPadding AccessWindowStatic Error GPUTarget Helpers IAccessWindow IKernel
         ITensor Rounding TensorInfo Utils Validate Version)
set(core_gles GCHelpers GCKernelLibrary GCCoreRuntimeContext IGCKernel IGCSimpleKernel
              IGCSimple2DKernel IGCSimple3DKernel IGCTensor OpenGLES
              kernels/GCFillBorderKernel kernels/GCScaleKernel)
set(runtime_gles GCHelpers GCRuntimeContext GCMemory GCMemoryRegion GCScheduler GCTensor GCTensorAllocator
                 IGCSimpleFunction functions/GCScale)
list(TRANSFORM core PREPEND core/)
list(TRANSFORM core_gles PREPEND core/GLES_COMPUTE/)
list(TRANSFORM runtime_gles PREPEND runtime/GLES_COMPUTE/)
set(files ${core} ${core_gles} ${runtime_gles} runtime/ITensorAllocator)
list(TRANSFORM files REPLACE "(.+)" "${source}/src/\\1.cpp")

file(CONFIGURE OUTPUT arm_compute_version.embed CONTENT [["arm_compute_version=v20.08 GCScale"]])
add_library(arm_compute_gles STATIC ${files})
target_include_directories(arm_compute_gles SYSTEM PUBLIC ${source} ${source}/include
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(arm_compute_gles PUBLIC ARM_COMPUTE_GC EGL_NO_X11)
# Checking its virtual calls would need classes that are left out.
target_compile_options(arm_compute_gles PRIVATE -w -ffunction-sections "SHELL:-include limits"
                       -fno-sanitize=vptr)
set_target_properties(arm_compute_gles PROPERTIES CXX_STANDARD 14 UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

opvet_plugin(gcscale arm_compute/plugin.cpp gles/context.cpp)
set_target_properties(gcscale_plugin PROPERTIES CXX_STANDARD 17)
target_compile_definitions(gcscale_plugin PRIVATE OPVET_BACKEND_HEADER="gles.h"
                           OPVET_SHADER_DIR="${source}/src/core/GLES_COMPUTE/cs_shaders/")
target_link_libraries(gcscale_plugin PRIVATE arm_compute_gles EGL GLESv2 ${CMAKE_DL_LIBS})
target_link_options(gcscale_plugin PRIVATE LINKER:--gc-sections)
