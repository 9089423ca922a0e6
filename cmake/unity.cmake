# Most of a compiler's time goes on headers and their templates, so up to twelve sources of one folder are compiled as
# one. A name in an anonymous namespace must therefore be unique within its folder.
function(warpath_group_sources target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^/.*\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    math(EXPR group "(0${count_${name}}) / 12")
    math(EXPR count_${name} "0${count_${name}} + 1")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name}${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

warpath_find_targets(${PROJECT_SOURCE_DIR} "STATIC_LIBRARY|OBJECT_LIBRARY|EXECUTABLE" targets)
foreach(target IN LISTS targets)
  warpath_group_sources(${target})
endforeach()
