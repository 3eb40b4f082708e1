# The targets of Dependencies.cmake, from the folder that packaging/graphlint_libraries.py fills.
set(folder ${GRAPHLINT_LIBRARIES}/lib)

function(graphlint_import_library target)
  add_library(${target} INTERFACE IMPORTED)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

graphlint_import_library(Boost::headers)
graphlint_import_library(nlohmann_json::nlohmann_json)
graphlint_import_library(tomlplusplus::tomlplusplus)
graphlint_import_library(fmt::fmt libfmt.a)
graphlint_import_library(PkgConfig::zstd libzstd.so)
graphlint_import_library(PkgConfig::libdw libdw.so libelf.so)
graphlint_import_library(PkgConfig::graphviz libgvc.so libcgraph.so libcdt.so)
set(GRAPHLINT_LIBIBERTY ${folder}/libiberty.a)
foreach(plugin core dot_layout)
  set(GRAPHLINT_GVPLUGIN_${plugin} ${folder}/graphviz/libgvplugin_${plugin}.so)
endforeach()

target_include_directories(graphlint_options SYSTEM INTERFACE
  ${GRAPHLINT_LIBRARIES}/include ${GRAPHLINT_LIBRARIES}/include/graphviz)
target_link_options(graphlint_options INTERFACE -static-libstdc++ -static-libgcc LINKER:-rpath-link,${folder})
# The build runs the command once, for a man page, before the libraries are told where to find each other.
list(PREPEND CMAKE_CROSSCOMPILING_EMULATOR env LD_LIBRARY_PATH=${folder})
