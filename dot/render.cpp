#include "dot/render.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <graphviz/gvc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "cgraph/session.h"
#include "dot/label.h"
#include "dot/layout_cost.h"
#include "trace/error.h"

extern "C" gvplugin_library_t gvplugin_core_LTX_library, gvplugin_dot_layout_LTX_library;

namespace graphlint::dot {
namespace {

using cgraph::c_text;

constexpr double kPadInches = 0.15;

struct BoxStyle {
  const char *shape, *style, *outline, *fill, *pen_width = "1", *outlines = "1";
};

BoxStyle style_of(Look look) {
  switch (look) {
    case Look::kHeading:
      return {"box", "solid", "white", "white", "0", "0"};
    case Look::kKernel:
      return {"box", "rounded,filled", "#51606f", "#eef4fb"};
    case Look::kOtherNode:
      return {"box", "filled", "#51606f", "white"};
    case Look::kDisabled:
      return {"box", "dotted,filled", "#51606f", "white"};
    case Look::kFold:
      return {"box3d", "filled", "#51606f", "#f0f0ec"};
    case Look::kFaulty:
      return {"box", "rounded,filled", kAlarmColour, "#fdeceb", "3"};
    case Look::kFaultyFold:
      return {"box3d", "filled", kAlarmColour, "#f0f0ec", "2"};
    case Look::kStaleBuffer:
      return {"cylinder", "dashed,filled", kAlarmColour, "#fff4d6", "2"};
    case Look::kOutsideWork:
      return {"note", "dashed,filled", kAlarmColour, "#fff4d6", "2"};
    case Look::kBreakingCall:
      return {"box", "filled", kAlarmColour, "#fff4d6", "1.5", "2"};
    case Look::kAdded:
      return {"box", "filled", "#1a7f37", "#e6f6ea", "3"};
    case Look::kRemoved:
      return {"box", "dashed,filled", kAlarmColour, "#fdeceb", "2"};
    case Look::kChanged:
      return {"box", "filled", "#8a5a00", "#fff4d6", "1.5", "2"};
  }
  return {};
}

struct LinkStyle {
  const char *style, *colour, *pen_width = "1", *arrow = "normal";
};

LinkStyle style_of(LinkLook look) {
  switch (look) {
    case LinkLook::kDependency:
      return {"solid", "#51606f"};
    case LinkLook::kProgrammatic:
      return {"solid", "#51606f", "1", "empty"};
    case LinkLook::kEnters:
      return {"dotted", "#51606f", "1", "vee"};
    case LinkLook::kMissing:
      return {"dotted", kAlarmColour, "3", "empty"};
    case LinkLook::kFault:
    case LinkLook::kRemoved:
      return {"dashed", kAlarmColour, "2"};
    case LinkLook::kAdded:
      return {"solid", "#1a7f37", "3"};
    case LinkLook::kSpacer:
      return {"invis", "white"};
  }
  return {};
}

void set(void* object, const char* name, const std::string& value) {
  agsafeset(object, c_text(name), c_text(value.c_str()), c_text(""));
}

void set_label(void* object, const std::string& markup) {
  // The graph owns the copy, and frees it when it is closed.
  agsafeset(object, c_text("label"), agstrdup_html(agroot(object), c_text(markup.c_str())), c_text(""));
}

void set_defaults(Agraph_t* root, int kind, std::initializer_list<std::pair<const char*, const char*>> defaults) {
  for (const auto& [name, value] : defaults) agattr(root, kind, c_text(name), c_text(value));
  agattr(root, kind, c_text("fontname"), c_text("DejaVu Sans,Verdana,sans-serif"));
}

Agnode_t* add_box(Agraph_t* parent, const Box& box, std::size_t index) {
  const std::string id = fmt::format("box{}", index);
  Agnode_t* node = agnode(parent, c_text(id.c_str()), 1);
  const BoxStyle style = style_of(box.look);
  set(node, "id", id);
  set(node, "shape", style.shape);
  set(node, "style", style.style);
  set(node, "color", style.outline);
  set(node, "fillcolor", style.fill);
  set(node, "penwidth", style.pen_width);
  set(node, "peripheries", style.outlines);
  if (style.shape != std::string_view("box")) set(node, "margin", "0.14,0.1");  // room for its rim or corner
  set(node, "tooltip", tooltip_text(box.tooltip.empty() ? box.lines.front().text : box.tooltip));
  set_label(node, label_markup(box.lines, columns_of(box.look)));
  return node;
}

void add_link(Agraph_t* root, const Link& link, Agnode_t* upper, Agnode_t* lower) {
  Agedge_t* edge = agedge(root, upper, lower, nullptr, 1);
  const LinkStyle style = style_of(link.look);
  set(edge, "style", style.style);
  set(edge, "color", style.colour);
  set(edge, "penwidth", style.pen_width);
  set(edge, link.climbs ? "arrowtail" : "arrowhead", style.arrow);
  if (link.leaves) set(edge, link.climbs ? "lhead" : "ltail", fmt::format("cluster{}", *link.leaves));
  if (link.look == LinkLook::kSpacer || link.look == LinkLook::kMissing) set(edge, "weight", "1");
  if (link.look == LinkLook::kFault) set(edge, "weight", "3");
  if (link.look == LinkLook::kMissing) set(edge, "minlen", "2");
  // Graphviz untangles only the edges that it ranks by, which all lead down.
  if (link.climbs) set(edge, "dir", "back");
  if (link.climbs) set(edge, "weight", "0");
  if (link.label.empty()) return;
  const bool is_alarm = link.look == LinkLook::kMissing || link.look == LinkLook::kFault;
  set_label(edge, label_markup({{Line{link.label, is_alarm ? Line::Tone::kAlarm : Line::Tone::kQuiet}}}, kBoxColumns));
}

// cgraph orders subgraphs by id, and a named object's id is its name's address, which differs from run to run. When
// names are declined, it keeps them in a table of its own and counts the ids up.
Agdisc_t* ids_in_order_of_creation() {
  static Agiddisc_t ids = AgIdDisc;
  ids.map = [](void* state, int kind, char* name, IDTYPE* id, int create) {
    return name != nullptr ? 0 : AgIdDisc.map(state, kind, name, id, create);
  };
  static Agdisc_t discipline = AgDefaultDisc;
  discipline.id = &ids;
  return &discipline;
}

cgraph::OwnedGraph to_cgraph(const Diagram& diagram) {
  cgraph::OwnedGraph owned(agopen(c_text("graphlint"), Agdirected, ids_in_order_of_creation()));
  Agraph_t* root = owned.get();
  set_defaults(root, AGRAPH,
               {{"compound", "true"},
                {"newrank", "true"},
                {"ranksep", "0.28"},
                {"nodesep", "0.3"},
                {"pad", fmt::format("{}", kPadInches).c_str()},
                {"fontsize", "12"},
                {"labeljust", "l"},
                {"tooltip", " "},
                {"label", ""}});
  set_defaults(root, AGNODE, {{"fontsize", "12"}, {"margin", "0.1,0.05"}, {"height", "0.3"}, {"label", "\\N"}});
  set_defaults(root, AGEDGE, {{"fontsize", "11"}, {"arrowsize", "0.7"}, {"weight", "8"}, {"tooltip", " "}});
  std::vector<Agraph_t*> clusters;
  const auto holder = [&](ClusterIndex index) { return index ? clusters.at(*index) : root; };
  for (const Cluster& cluster : diagram.clusters) {
    const std::string name = fmt::format("cluster{}", clusters.size());
    Agraph_t* added = clusters.emplace_back(agsubg(holder(cluster.parent), c_text(name.c_str()), 1));
    set(added, "style", "rounded");
    set(added, "color", "#9aa5b1");
    set(added, "margin", "10");
    set(added, "label", "");  // or it inherits its parent's
    if (!cluster.label.empty()) set_label(added, label_markup({{Line{cluster.label}}}, kBoxColumns));
  }
  std::vector<Agnode_t*> nodes;
  for (const Box& box : diagram.boxes) nodes.push_back(add_box(holder(box.cluster), box, nodes.size()));
  for (const Link& link : diagram.links) add_link(root, link, nodes.at(link.upper()), nodes.at(link.lower()));
  return owned;
}

// Each step of choosing rows, untangling and straightening visits the whole graph, so a large one gets fewer steps.
// The attributes are factors: mclimit of the usual number of passes, and the others of the number of boxes.
void limit_effort(Agraph_t* graph, const Diagram& diagram) {
  constexpr double kLargestWithAllPasses = 5000, kRowVisits = 2e7, kStraighteningVisits = 5e6;
  const auto boxes = static_cast<double>(std::max<std::size_t>(diagram.boxes.size(), 1));
  const double size = boxes + static_cast<double>(diagram.links.size() + waypoints_in(diagram));
  if (size > kLargestWithAllPasses)
    set(graph, "mclimit", fmt::format("{:f}", std::pow(kLargestWithAllPasses / size, 2)));
  set(graph, "nslimit1", fmt::format("{:f}", kRowVisits / size / boxes));
  set(graph, "nslimit", fmt::format("{:f}", kStraighteningVisits / size / boxes));
}

template <class Write>
std::string written_by(Write write) {
  char* data = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&data, &size);
  if (stream == nullptr) throw std::bad_alloc();
  const bool is_written = write(stream) == 0;
  std::fclose(stream);
  const std::unique_ptr<char, decltype(&std::free)> owner(data, std::free);
  return is_written ? std::string(data, size) : std::string();
}

// With no font, Pango draws empty boxes and reports nothing. Fontconfig is there whenever Pango is.
bool has_font() {
  struct FontSet {
    int count;
  };
  void* fontconfig = dlopen("libfontconfig.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (fontconfig == nullptr) return false;
  const auto fonts_of = reinterpret_cast<FontSet* (*)(void*, int)>(dlsym(fontconfig, "FcConfigGetFonts"));
  const FontSet* fonts = fonts_of != nullptr ? fonts_of(nullptr, 0) : nullptr;
  return fonts != nullptr && fonts->count > 0;
}

// Lowers the resolution of a graph that has been laid out until its bitmap fits. False if no text could then be read.
bool fit_bitmap(Agraph_t* graph) {
  constexpr double kUsualDpi = 96, kLowestDpi = 48, kLongestSide = 32'000, kMostPixels = 64e6;  // Cairo stops at 32,767
  const auto inches = [](double points) { return points / 72 + 2 * kPadInches; };
  const double width = inches(GD_bb(graph).UR.x - GD_bb(graph).LL.x),
               height = inches(GD_bb(graph).UR.y - GD_bb(graph).LL.y);
  const double dpi = std::min(kLongestSide / std::max(width, height), std::sqrt(kMostPixels / (width * height)));
  if (dpi < kUsualDpi) GD_drawing(graph)->dpi = dpi;
  return dpi >= kLowestDpi;
}

// Graphviz does not survive the freeing of one context and the use of another, so each lasts as long as the process.
GVC_t* context_for(Format format) {
  static const std::array<lt_symlist_t, 3> kLinkedIn{{
      {"gvplugin_core_LTX_library", &gvplugin_core_LTX_library},
      {"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library},
      {nullptr, nullptr},
  }};
  if (format == Format::kPng) {
    static GVC_t* const with_installed_plugins = gvContextPlugins(kLinkedIn.data(), 1);
    return with_installed_plugins;
  }
  static GVC_t* const self_contained = gvContextPlugins(kLinkedIn.data(), 0);
  return self_contained;
}

}  // namespace

std::string render(const Diagram& diagram, Format format) {
  constexpr const char* kNoPng = "PNG needs Graphviz's Pango plugin and a font, which are not installed; write .svg";
  const cgraph::Session session;
  if (format == Format::kDot) return written_by([&](std::FILE* out) { return agwrite(to_cgraph(diagram).get(), out); });
  if (const std::string obstacle = obstacle_to_layout(diagram); !obstacle.empty())
    throw Error(obstacle + "; draw less of the graph, with graphlint dot --around, or write .dot");
  if (format == Format::kPng && !has_font()) throw Error(kNoPng);
  GVC_t* context = context_for(format);
  const cgraph::OwnedGraph graph = to_cgraph(diagram);
  limit_effort(graph.get(), diagram);
  if (gvLayout(context, graph.get(), "dot") != 0)
    throw Error("Graphviz could not lay out the graph: " + cgraph::last_error());
  if (format == Format::kPng && !fit_bitmap(graph.get())) {
    gvFreeLayout(context, graph.get());
    throw Error(
        "the picture is too large for a PNG; write .svg, or draw less of the graph, with graphlint dot --around");
  }
  std::string picture = written_by([&](std::FILE* out) {
    return gvRender(context, graph.get(), format == Format::kPng ? "png:cairo" : "svg", out);
  });
  gvFreeLayout(context, graph.get());
  if (picture.empty())
    throw Error(format == Format::kPng ? kNoPng : "Graphviz could not draw the graph: " + cgraph::last_error());
  return picture;
}

}  // namespace graphlint::dot
