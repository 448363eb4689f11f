opvet_module(findings USES opvet_check)

# The script that every finding's folder gets, as a string literal.
file(READ replay.py script)
file(CONFIGURE OUTPUT findings/replay.py.inc CONTENT "R\"python(@script@)python\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS replay.py)
target_include_directories(opvet_findings PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
