opvet_module(worker USES opvet_subjects)

add_executable(opvet-worker worker_main.cpp)
target_link_libraries(opvet-worker PRIVATE opvet_worker)
