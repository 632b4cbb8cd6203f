# One target a folder. A folder includes only those that it USES. Its SUBFOLDERS each include only those on their left;
# a comma joins two that do not include each other. .ci/layers.py reads these calls, and checks both.
function(nightjar_folder name)
  cmake_parse_arguments(ARG "" "" "USES;SUBFOLDERS;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  list(TRANSFORM ARG_USES PREPEND nightjar_)
  add_library(nightjar_${name} STATIC ${sources})
  target_include_directories(nightjar_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(nightjar_${name} PUBLIC ${ARG_USES} fmt::fmt PRIVATE ${ARG_LIBRARIES})
endfunction()

nightjar_folder(base LIBRARIES OpenSSL::Crypto spdlog::spdlog CURL::libcurl nlohmann_json::nlohmann_json PkgConfig::prometheus
                Boost::headers)
nightjar_folder(model USES base)
nightjar_folder(formats USES model SUBFOLDERS text table,json tools,rules
                LIBRARIES nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::re2 PkgConfig::pugixml ZLIB::ZLIB
                          ICU::uc ICU::i18n)
nightjar_folder(analysis USES model SUBFOLDERS history judge compare regress assess review tuning)
nightjar_folder(report USES analysis SUBFOLDERS present posts,answers LIBRARIES mustache)
nightjar_folder(git USES model LIBRARIES PkgConfig::git2)
nightjar_folder(store USES model LIBRARIES SQLite::SQLite3 PkgConfig::pq nlohmann_json::nlohmann_json Boost::headers)
nightjar_folder(forge USES formats LIBRARIES nlohmann_json::nlohmann_json)
nightjar_folder(warehouse USES formats LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2)
nightjar_folder(bot USES report git store forge warehouse SUBFOLDERS config facts publish reconcile)
nightjar_folder(server USES bot LIBRARIES httplib nlohmann_json::nlohmann_json)
nightjar_folder(ci USES bot LIBRARIES nlohmann_json::nlohmann_json)
nightjar_folder(cli USES server ci LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)

# An object of its own, which the linker leaves out unless the option makes the reconciler call it.
set_source_files_properties(bot/reconcile/perf_recorder.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NIGHTJAR_PERF_METRICS)
  target_compile_definitions(nightjar_bot PRIVATE NIGHTJAR_PERF_METRICS)
endif()

add_executable(nightjar cli/main.cc)
target_link_libraries(nightjar PRIVATE nightjar_cli)

target_link_libraries(nightjar_base PRIVATE ICU::uc)
target_compile_definitions(nightjar_base PRIVATE NIGHTJAR_VERSION="${PROJECT_VERSION}")
# `nightjar init` names the action of the repository that this was built from.
set(NIGHTJAR_HOME "$ENV{GITHUB_REPOSITORY}" CACHE STRING "The OWNER/NAME that publishes Nightjar's releases")
target_compile_definitions(nightjar_cli PRIVATE NIGHTJAR_HOME="${NIGHTJAR_HOME}")

# Rules and templates travel inside the binary, so that it works away from the checkout.
file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/rules/* ${PROJECT_SOURCE_DIR}/templates/*)
foreach(name IN LISTS data_files)
  list(APPEND embedded_paths ${PROJECT_SOURCE_DIR}/${name})
  list(APPEND embedded_entries ${name}=${PROJECT_SOURCE_DIR}/${name})
endforeach()
list(APPEND embedded_paths ${CHART_JS})
list(APPEND embedded_entries templates/dashboard/chart.min.js=${CHART_JS})
list(JOIN embedded_entries "|" embedded_entries)
set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cc)
add_custom_command(OUTPUT ${embedded_source} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded_source} -DENTRIES=${embedded_entries}
                           -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
                   DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
target_sources(nightjar_base PRIVATE ${embedded_source})
set_source_files_properties(${embedded_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
