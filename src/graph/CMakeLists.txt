opvet_module(graph USES fmt::fmt)
# -O2 leaves the conversion loops scalar.
set_source_files_properties(elements.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
