add_library(graphlint_dot STATIC
  around.cpp
  captions.cpp
  draw.cpp
  draw_diff.cpp
  false_order.cpp
  fit.cpp
  fold.cpp
  fold_outline.cpp
  label.cpp
  layout_cost.cpp
  outline.cpp
  outline_captions.cpp
  picture_file.cpp
  picture_size.cpp
  places.cpp
  render.cpp
  repeats.cpp
  scene.cpp
)

# Graphviz finds its plugins through a file at a fixed path. These two are linked in, so SVG needs no such file.
foreach(plugin core dot_layout)
  find_library(GRAPHLINT_GVPLUGIN_${plugin} gvplugin_${plugin} HINTS ${graphviz_libgvc_LIBDIR} PATH_SUFFIXES graphviz REQUIRED)
  target_link_libraries(graphlint_dot PRIVATE ${GRAPHLINT_GVPLUGIN_${plugin}})
endforeach()
target_link_libraries(graphlint_dot PUBLIC graphlint_analyzers PRIVATE graphlint_cgraph graphlint_text ${CMAKE_DL_LIBS})
