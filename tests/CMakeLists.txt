find_package(doctest REQUIRED)

add_library(test_main OBJECT unit/main.cc)
target_link_libraries(test_main PUBLIC doctest::doctest)

# One doctest program for each folder of unit/, linked to the folder of service/ that has its name.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/service ${PROJECT_SOURCE_DIR}/service/*)
foreach(name IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${name}/*.cc)
  if(sources)
    add_executable(${name}_test ${sources})
    target_include_directories(${name}_test PRIVATE unit)
    target_compile_definitions(${name}_test PRIVATE NIGHTJAR_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
    # Optimising the tests themselves costs minutes and gains nothing.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE test_main nightjar_${name} nightjar_formats nightjar_report
                          nlohmann_json::nlohmann_json)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endforeach()

add_subdirectory(fuzz)
