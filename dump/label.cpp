#include "dump/label.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <utility>

#include "model/text_match.h"

namespace graphlint::dump {
namespace {

using events::NodeKind;
using events::Region;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

char take_letter(std::string_view& rest) {
  const bool is_escaped = rest.front() == '\\' && rest.size() > 1;
  const char letter = rest[is_escaped ? 1 : 0];
  rest.remove_prefix(is_escaped ? 2 : 1);
  return is_escaped && letter == 'n' ? '\n' : letter;
}

// Part of a record label: text, or cells between braces.
struct Cell {
  std::string text;
  std::vector<Cell> cells;

  [[nodiscard]] bool is_text() const { return cells.empty(); }
  [[nodiscard]] bool is_list() const { return !is_text() && std::ranges::all_of(cells, &Cell::is_text); }
};

std::vector<Cell> take_cells(std::string_view& rest, int depth) {
  constexpr int kDeepest = 16;
  std::vector<Cell> cells(1);
  while (!rest.empty()) {
    const char raw = rest.front(), letter = take_letter(rest);
    if (raw == '}') break;
    if (raw == '|') {
      cells.emplace_back();
    } else if (raw == '{' && depth < kDeepest) {
      cells.back().cells = take_cells(rest, depth + 1);
    } else {
      cells.back().text += letter;
    }
  }
  for (Cell& cell : cells) cell.text = std::string(trimmed(cell.text));
  return cells;
}

// A label's keys and values, in order. A copy names "ptr" and "pitch" twice: for its source, then its destination.
// They point into the label's text, since one key can have any number of values.
class Rows {
 public:
  struct Entry {
    std::string_view key, value;
    std::string_view field{};  // within a key that has several, and then named as in "Extent.Width"

    [[nodiscard]] bool is_named(std::string_view name) const {
      const std::size_t point = std::min(name.find('.'), name.size());
      return key == name.substr(0, point) && field == name.substr(std::min(point + 1, name.size()));
    }
  };

  void add(std::string_view key, std::string_view value) { entries.push_back({key, value}); }

  void add(const Cell& row) {
    const std::span<const Cell> cells = row.cells;
    if (cells.empty()) return;
    if (row.is_list()) {
      for (const Cell& value : cells.subspan(1)) add(cells[0].text, value.text);
    } else if (cells[0].is_text()) {
      for (const Cell& pair : cells.back().cells) {
        if (pair.cells.size() == 2) entries.push_back({cells[0].text, pair.cells[1].text, pair.cells[0].text});
      }
    } else if (cells.size() >= 2 && std::ranges::all_of(cells, &Cell::is_list)) {
      for (const Cell& title : cells.size() > 2 ? std::span(cells[0].cells) : std::span<const Cell>())
        add(title.text, "");
      const auto &keys = cells[cells.size() - 2].cells, &values = cells.back().cells;
      for (std::size_t at = 0; at < std::min(keys.size(), values.size()); ++at) add(keys[at].text, values[at].text);
    } else {
      for (const Cell& cell : cells) add(cell);
    }
  }

  [[nodiscard]] bool has(std::string_view key) const {
    return std::ranges::any_of(entries, [key](const Entry& entry) { return entry.is_named(key); });
  }

  [[nodiscard]] std::string_view first(std::string_view key) const { return find(entries.begin(), entries.end(), key); }
  [[nodiscard]] std::string_view last(std::string_view key) const {
    return find(entries.rbegin(), entries.rend(), key);
  }
  [[nodiscard]] std::uint64_t number(std::string_view key) const { return number_in(first(key)); }

  std::vector<Entry> entries;

 private:
  template <class Iterator>
  static std::string_view find(Iterator begin, Iterator end, std::string_view key) {
    const auto entry = std::find_if(begin, end, [key](const Entry& next) { return next.is_named(key); });
    return entry != end ? entry->value : std::string_view();
  }
};

NodeKind kind_named(std::string_view keyword) {
  static constexpr std::array<std::pair<std::string_view, NodeKind>, 11> kKeywords{{
      {"KERNEL", NodeKind::kKernel},
      {"MEMCPY", NodeKind::kCopy},
      {"MEMSET", NodeKind::kMemset},
      {"HOST", NodeKind::kHost},
      {"EMPTY", NodeKind::kEmpty},
      {"EVENT_WAIT", NodeKind::kEventWait},
      {"EVENT_RECORD", NodeKind::kEventRecord},
      {"MEM_ALLOC", NodeKind::kAllocation},
      {"MEM_FREE", NodeKind::kFree},
      {"BATCH_MEM_OP", NodeKind::kMemoryOperations},
      {"CONDITIONAL", NodeKind::kConditional},
  }};
  for (const auto& [name, kind] : kKeywords) {
    if (keyword == name) return kind;
  }
  if (model::contains(keyword, "SEMA"))
    return model::contains(keyword, "WAIT") ? NodeKind::kSemaphoreWait : NodeKind::kSemaphoreSignal;
  return is_graph_name(keyword) ? NodeKind::kChildGraph : NodeKind::kUnknown;
}

// "32," or "{32,2},"
events::Dim3 take_dimensions(std::string_view& rest) {
  const bool is_tuple = rest.starts_with('{') || rest.starts_with('(');
  if (is_tuple) rest.remove_prefix(1);
  const std::size_t end = std::min(rest.find_first_of(is_tuple ? "})" : ","), rest.size());
  const std::vector<std::string_view> parts = split(rest.substr(0, end), ',');
  rest.remove_prefix(std::min(rest.size(), end + (is_tuple ? 2 : 1)));
  const auto part = [&parts](std::size_t at) {
    return at < parts.size() ? static_cast<std::uint32_t>(number_in(parts[at])) : 1;
  };
  return {part(0), part(1), part(2)};
}

// "name<<<grid,block,shared>>>", or only the name.
void read_kernel(std::string_view text, DumpedNode& node) {
  const std::size_t shape = text.ends_with(">>>") ? text.rfind("<<<") : std::string_view::npos;
  node.kernel = text.substr(0, shape);
  if (shape == std::string_view::npos) return;
  text.remove_prefix(shape + 3);
  node.grid = take_dimensions(text);
  node.block = take_dimensions(text);
  node.shared_bytes = static_cast<std::uint32_t>(number_in(text));
}

// `kind` begins like "HtoD".
Region side_of_copy(const Rows& rows, Region::Direction direction) {
  const bool is_source = direction == Region::Direction::kRead;
  const std::string side = is_source ? "src" : "dst";
  const auto own = [&](std::string_view key) { return number_in(is_source ? rows.first(key) : rows.last(key)); };
  const std::string_view kind = rows.first("kind");
  const bool is_host = is_source ? kind.starts_with('H') : kind.size() > 3 && kind[3] == 'H';
  Region region{.width = rows.number("Extent.Width"),
                .direction = direction,
                .space = is_host ? Region::Space::kHost : Region::Space::kDevice,
                .height = std::max<std::uint64_t>(1, rows.number("Extent.Height")),
                .depth = std::max<std::uint64_t>(1, rows.number("Extent.Depth"))};
  if (!rows.has(side + "Ptr") || own("ptr") == 0) return region;  // an array, or a plain dump
  const std::uint64_t pitch = std::max(own("pitch"), region.width);
  const std::uint64_t slice_pitch = pitch * std::max(own("ysize"), region.height);
  region.address = own("ptr") + rows.number(side + "Pos.x") + rows.number(side + "Pos.y") * pitch +
                   rows.number(side + "Pos.z") * slice_pitch;
  if (region.height > 1 || region.depth > 1) region.pitch = pitch;
  if (region.depth > 1) region.slice_pitch = slice_pitch;
  return region;
}

Region memset_region(const Rows& rows) {
  const std::uint64_t height = std::max<std::uint64_t>(1, rows.number("height"));
  return {.address = rows.number("dptr"),
          .width = rows.number("width") * std::max<std::uint64_t>(1, rows.number("elementSize")),
          .direction = Region::Direction::kWrite,
          .space = Region::Space::kDevice,
          .height = height,
          .pitch = height > 1 ? rows.number("pitch") : 0};
}

void read_conditional(const Rows& rows, DumpedNode& node) {
  using events::ConditionalKind;
  const std::string_view type = rows.first("Conditional Type");
  node.value = static_cast<std::uint64_t>(type == "WHILE"    ? ConditionalKind::kWhile
                                          : type == "SWITCH" ? ConditionalKind::kSwitch
                                                             : ConditionalKind::kIf);
  for (const Rows::Entry& entry : rows.entries) {
    if (is_graph_name(entry.value)) node.graphs.emplace_back(entry.value);
  }
}

DumpedNode node_from(NodeKind kind, std::string_view keyword, const Rows& rows) {
  DumpedNode node{.kind = kind, .event = events::EventHandle{rows.number("event")}};
  if (kind == NodeKind::kKernel) read_kernel(rows.last("ID"), node);
  if (kind == NodeKind::kChildGraph) node.graphs.emplace_back(keyword);
  if (kind == NodeKind::kConditional) read_conditional(rows, node);
  if (kind == NodeKind::kHost) node.value = rows.number("userData");
  if (kind == NodeKind::kCopy)
    node.regions = {side_of_copy(rows, Region::Direction::kRead), side_of_copy(rows, Region::Direction::kWrite)};
  if (kind == NodeKind::kMemset) {
    node.regions = {memset_region(rows)};
    node.value = rows.number("value");
  }
  if ((kind == NodeKind::kAllocation || kind == NodeKind::kFree) && rows.number("dptr") != 0)
    node.regions = {{.address = rows.number("dptr"), .width = rows.number("bytesize")}};
  return node;
}

std::optional<DumpedNode> read_record(std::string_view label) {
  const std::vector<Cell> cells = std::move(take_cells(label, 0).front().cells);
  Rows rows;
  for (const Cell& row : cells) rows.add(row);
  if (!rows.has("ID")) return std::nullopt;
  return node_from(kind_named(cells.front().text), cells.front().text, rows);
}

// The id, a keyword or a kernel's name, and then "key: value" lines or a pair such as "(HtoD,4096)".
std::optional<DumpedNode> read_lines(std::string_view label, bool is_kernel) {
  std::string text;
  while (!label.empty()) text += take_letter(label);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() < 2 || lines[0].find_first_of("0123456789") != 0) return std::nullopt;
  const NodeKind kind = is_kernel ? NodeKind::kKernel : kind_named(lines[1]);
  Rows rows;
  for (const std::string_view line : std::span(lines).subspan(2)) {
    if (const auto pair = split(line.substr(line.empty() ? 0 : 1), ','); line.starts_with('(') && pair.size() == 2) {
      rows.add(kind == NodeKind::kCopy ? "kind" : "value", pair[0]);
      rows.entries.push_back(kind == NodeKind::kCopy ? Rows::Entry{"Extent", pair[1], "Width"}
                                                     : Rows::Entry{"width", pair[1]});
    } else if (const auto entry = split(line, ':'); entry.size() == 2) {
      rows.add(entry[0], entry[1]);
    }
  }
  rows.add("ID", lines[1]);
  return node_from(kind, lines[1], rows);
}

}  // namespace

std::optional<DumpedNode> read_label(std::string_view shape, std::string_view label) {
  return shape == "record" ? read_record(label) : read_lines(label, shape == "octagon");
}

bool is_graph_name(std::string_view text) {
  constexpr std::string_view kPrefix = "graph_";
  return text.starts_with(kPrefix) && text.size() > kPrefix.size() &&
         text.find_first_not_of("0123456789", kPrefix.size()) == std::string_view::npos;
}

std::uint64_t number_in(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  if (is_hex) text.remove_prefix(2);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  return number;
}

}  // namespace graphlint::dump
