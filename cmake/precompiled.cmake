# Parsing headers is a third of the time to compile a file, so the usual ones are parsed once. A file
# whose flags do not fit the precompiled form just includes them.
set(CMAKE_PCH_WARN_INVALID OFF)

set(opvet_common_headers <algorithm> <array> <cmath> <cstring> <functional> <map> <memory> <numeric>
                         <optional> <span> <string> <vector>)
set(opvet_system_headers <atomic> <chrono> <deque> <filesystem> <fstream> <set> <thread>)

# opvet_precompile(TARGET SET HEADERS...): the first target to name a set compiles it for the rest.
function(opvet_precompile target set)
  get_property(owner GLOBAL PROPERTY opvet_precompiled_${set})
  # Some libraries bring this flag, and it changes the standard headers.
  target_compile_options(${target} PRIVATE -pthread)
  if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "(^|[/;])ccache$")
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
                 ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cache_precompiled.sh ${CMAKE_CXX_COMPILER_LAUNCHER})
  endif()
  if(owner)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  else()
    set_property(GLOBAL PROPERTY opvet_precompiled_${set} ${target})
    target_precompile_headers(${target} PRIVATE ${opvet_common_headers} ${ARGN})
  endif()
endfunction()
