opvet_module(check USES opvet_cases opvet_worker opvet_settings opvet_report Threads::Threads)
set_property(SOURCE installation.cpp PROPERTY COMPILE_DEFINITIONS
             OPVET_VERSION="${PROJECT_VERSION}" OPVET_LITERT_WHEELS="${opvet_litert_wheels}"
             OPVET_OPENVINO_WHEELS="${opvet_openvino_wheels}")
