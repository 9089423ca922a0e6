warpath_add_library(warpath_report warpath_tune)

# Reports are small, so optimising this code would only slow the build.
target_compile_options(warpath_report PRIVATE -O0)
