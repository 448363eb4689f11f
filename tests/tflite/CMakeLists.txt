add_executable(model_probe model_probe_main.cpp round_trip.cpp)
target_link_libraries(model_probe PRIVATE opvet_check)

opvet_pytest(tflite)
