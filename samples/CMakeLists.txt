# Each sample takes `bug` or `ok`. nvcc's defaults include PTX, which any newer GPU can run.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_custom_target(samples ALL)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${name} COMMAND ${GRAPHLINT_NVCC} -std=c++17 -g ${source} -o ${name}
                     DEPENDS ${source} sample.cuh COMMENT "Building sample ${name}" VERBATIM)
  add_custom_target(sample_${name} DEPENDS ${name})
  add_dependencies(samples sample_${name})
endforeach()
