find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
opvet_module(cases USES opvet_ops PkgConfig::RE2)
