// TTIR is MLIR, with an operation on each line: `%results = name %operands : types`, and `{` if a region follows.
#include "recorder/adapters/triton/ttir.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <unordered_map>

#include "recorder/adapters/tokens.h"
#include "recorder/adapters/triton/address_flow.h"

namespace graphlint::recorder::triton {
namespace {

using Direction = events::Declaration::Direction;
using Link = AddressFlow::Link;
using Use = AddressFlow::Use;
using Value = AddressFlow::Value;
using Values = std::vector<Value>;
using Line = std::vector<std::string_view>;

constexpr std::size_t kMostResults = 4096, kMostRenamings = 64;

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    if (Line line = tokenize(text.substr(0, length), "%#^@!.$-"); !line.empty()) lines.push_back(std::move(line));
    text.remove_prefix(length);
  }
  return lines;
}

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_value(std::string_view token) { return token.starts_with('%'); }

std::string_view unquoted(std::string_view token) {
  return token.size() >= 2 && token.starts_with('"') ? token.substr(1, token.size() - 2) : token;
}

std::size_t number_in(std::string_view token) {
  std::size_t number = 0;
  std::from_chars(token.data(), token.data() + token.size(), number);
  return number;
}

// What follows `loc(`, for each line such as `#loc7 = loc("x"(#loc))`.
using Locations = std::unordered_map<std::string_view, Tokens>;

Locations locations_in(const std::vector<Line>& lines) {
  Locations locations;
  for (const Line& line : lines) {
    if (line.size() > 4 && line[0].starts_with("#loc")) locations[line[0]] = Tokens(line).subspan(4);
  }
  return locations;
}

// After `y = x` the argument is called y, and its own name is the innermost one.
std::string_view name_at(Tokens location, const Locations& locations) {
  std::string_view name;
  for (std::size_t step = 0; step < kMostRenamings && !location.empty(); ++step) {
    if (location[0].starts_with('"') && token_at(location, 1) == "(") {
      name = unquoted(location[0]);
      location = location.subspan(2);
    } else {
      const auto alias = locations.find(location[0]);
      location = alias != locations.end() ? alias->second : Tokens{};
    }
  }
  return name;
}

bool is_number_type(std::string_view type) {
  const std::size_t digits = type.find_first_of("0123456789");
  return digits != std::string_view::npos && is_any(type.substr(0, digits), {"i", "f", "bf"});
}

// From `%x: !tt.ptr<f32> {attributes} loc(...)`.
events::Declaration declaration_of(Tokens argument, const Locations& locations) {
  const std::string_view type = token_at(argument, 2);
  const bool is_pointer = type == "!tt.ptr";
  events::Declaration declaration{
      .type = is_pointer ? "*" + std::string(token_at(argument, 4)) : std::string(type),
      .direction = is_pointer || is_number_type(type) ? Direction::kUnused : Direction::kUnknown};
  if (const auto location = std::ranges::find(argument, "loc"); argument.end() - location > 2)
    declaration.name = name_at({location + 2, argument.end()}, locations);
  return declaration;
}

// Turns the operations of a kernel's body into an AddressFlow.
class BodyReader {
 public:
  explicit BodyReader(AddressFlow& flow) : flow_(flow), regions_{{.inputs = flow.add_value()}} {}

  void define(std::string_view name, Value value) { names_[name] = {value}; }
  void read(Tokens line);

  [[nodiscard]] bool has_ended() const { return regions_.empty(); }
  [[nodiscard]] bool is_sound() const { return is_sound_; }

 private:
  struct Operation {
    std::string_view name;
    Values results, operands;
    std::vector<std::string_view> bound;  // the variables that it defines for its region, as in `%x = %initial`
  };

  struct Region {
    Value inputs;                     // influences its blocks' arguments
    std::vector<Values> yields_to{};  // for each operand of its `scf.yield`, if that is understood
  };

  Operation parse(Tokens line);
  Value look_up(std::string_view token);
  Value define_influenced(std::string_view name, Value influence);
  void link_all(std::span<const Value> sources, const Values& targets, Link link);

  Region follow(const Operation& operation);
  bool follow_access(const Operation& operation);
  bool follow_computation(const Operation& operation);
  bool follow_yield(const Operation& operation);
  void follow_loop(const Operation& loop, Region& body);
  void follow_unknown(const Operation& operation, Value inputs);

  AddressFlow& flow_;
  // Sibling regions use the same names again, so a name means its latest definition.
  std::unordered_map<std::string_view, Values> names_;
  std::vector<Region> regions_;
  bool is_sound_ = true;
};

// `%x#1` is the second result of `%x:2`.
Value BodyReader::look_up(std::string_view token) {
  const std::size_t mark = token.find('#');
  const std::size_t index = mark != std::string_view::npos ? number_in(token.substr(mark + 1)) : 0;
  const auto entry = names_.find(token.substr(0, mark));
  if (entry != names_.end() && index < entry->second.size()) return entry->second[index];
  is_sound_ = false;
  return flow_.add_value();
}

BodyReader::Operation BodyReader::parse(Tokens line) {
  Operation operation;
  std::size_t at = 0;
  for (; is_value(token_at(line, at)); at += 2) {
    Values& group = names_[line[at]] = {};
    std::size_t count = 1;
    if (token_at(line, at + 1) == ":") count = std::min(number_in(token_at(line, at += 2)), kMostResults);
    while (group.size() < count) group.push_back(operation.results.emplace_back(flow_.add_value()));
  }
  operation.name = unquoted(token_at(line, at));
  for (; at < line.size(); ++at) {
    if (!is_value(line[at])) continue;
    if (token_at(line, at + 1) == "=") {
      operation.bound.push_back(line[at]);
    } else {
      operation.operands.push_back(look_up(line[at]));
    }
  }
  return operation;
}

Value BodyReader::define_influenced(std::string_view name, Value influence) {
  const Value value = flow_.add_value();
  flow_.link(influence, value, Link::kInfluence);
  define(name, value);
  return value;
}

void BodyReader::link_all(std::span<const Value> sources, const Values& targets, Link link) {
  for (const Value source : sources) {
    for (const Value target : targets) flow_.link(source, target, link);
  }
}

void BodyReader::read(Tokens line) {
  const bool opens = line.back() == "{";
  if (line.front() == "}") {
    if (!opens) regions_.pop_back();  // `} else {` goes on with the same operation
  } else if (line.front().starts_with('^')) {
    for (const std::string_view token : line) {
      if (is_value(token)) define_influenced(token, regions_.back().inputs);
    }
  } else if (Region region = follow(parse(line)); opens) {
    regions_.push_back(std::move(region));
  }
}

BodyReader::Region BodyReader::follow(const Operation& operation) {
  Region region{.inputs = flow_.add_value()};
  if (operation.name == "scf.if") {
    link_all(operation.operands, operation.results, Link::kInfluence);
    for (const Value result : operation.results) region.yields_to.push_back({result});
  } else if (const std::size_t carried = operation.results.size(); operation.name == "scf.for" &&
                                                                   operation.bound.size() == 1 + carried &&
                                                                   operation.operands.size() == 3 + carried) {
    follow_loop(operation, region);
  } else if (!follow_access(operation) && !follow_computation(operation) && !follow_yield(operation)) {
    follow_unknown(operation, region.inputs);
  }
  return region;
}

bool BodyReader::follow_access(const Operation& operation) {
  const std::string_view name = operation.name;
  const bool modifies = is_any(name, {"tt.atomic_rmw", "tt.atomic_cas", "tt.descriptor_reduce"});
  const bool reads = modifies || is_any(name, {"tt.load", "tt.descriptor_load", "tt.descriptor_gather"});
  const bool writes = modifies || is_any(name, {"tt.store", "tt.descriptor_store", "tt.descriptor_scatter"});
  if ((!reads && !writes) || operation.operands.empty()) return false;

  const Value address = flow_.add_value();
  flow_.link(operation.operands.front(), address, Link::kAddress);
  if (reads) flow_.use(address, Use::kRead);
  if (writes) flow_.use(address, Use::kWrite);
  // A descriptor is followed by its indices, and then by what is stored.
  const std::size_t data = name.starts_with("tt.descriptor") ? operation.operands.size() - (writes ? 1 : 0) : 1;
  for (std::size_t index = 1; index < operation.operands.size(); ++index) {
    if (index < data) flow_.link(operation.operands[index], address, Link::kInfluence);
    if (index >= data) flow_.use(operation.operands[index], Use::kEscape);
  }
  for (const Value result : operation.results) flow_.mark_loaded(result);
  return true;
}

bool BodyReader::follow_computation(const Operation& operation) {
  const std::string_view name = operation.name;
  const std::span<const Value> operands = operation.operands;
  if (is_any(name, {"tt.addptr", "tt.advance", "tt.make_tensor_ptr", "tt.make_tensor_descriptor"})) {
    link_all(operands.first(operands.empty() ? 0 : 1), operation.results, Link::kAddress);
    link_all(operands, operation.results, Link::kInfluence);
  } else if (is_any(name, {"tt.splat", "tt.unsplat", "tt.broadcast", "tt.expand_dims", "tt.reshape", "tt.trans",
                           "tt.bitcast", "tt.int_to_ptr", "arith.select"})) {
    link_all(operands, operation.results, Link::kAddress);
  } else if (is_any(name, {"arith.cmpi", "arith.trunci", "arith.sitofp", "arith.uitofp"})) {  // no address survives
    link_all(operands, operation.results, Link::kInfluence);
  } else if (name.starts_with("arith.") || name.starts_with("math.") || name == "tt.mulhiui") {
    link_all(operands, operation.results, Link::kArithmetic);
  } else {
    return false;
  }
  return true;
}

bool BodyReader::follow_yield(const Operation& operation) {
  const std::vector<Values>& targets = regions_.back().yields_to;
  if (operation.name != "scf.yield" || operation.operands.size() != targets.size()) return false;
  for (std::size_t index = 0; index < targets.size(); ++index)
    link_all({&operation.operands[index], 1}, targets[index], Link::kAddress);
  return true;
}

// `scf.for %i = %first to %end step %step iter_args(%x = %initial, ...)`
void BodyReader::follow_loop(const Operation& loop, Region& body) {
  const Value counter = define_influenced(loop.bound[0], loop.operands[2]);
  flow_.link(loop.operands[0], counter, Link::kArithmetic);
  link_all(std::span(loop.operands).first(3), loop.results, Link::kInfluence);
  for (std::size_t index = 0; index < loop.results.size(); ++index) {
    const Value carried = flow_.add_carried(loop.operands[3 + index]);
    define(loop.bound[1 + index], carried);
    flow_.link(carried, loop.results[index], Link::kAddress);
    body.yields_to.push_back({carried});
  }
}

// Whatever goes in may be used in any way, and may influence whatever comes out.
void BodyReader::follow_unknown(const Operation& operation, Value inputs) {
  const bool leaves_block = operation.name.starts_with("cf.") || operation.name.ends_with(".return") ||
                            is_any(operation.name, {"scf.yield", "scf.condition"});
  for (const Value operand : operation.operands) {
    flow_.use(operand, Use::kEscape);
    flow_.link(operand, leaves_block ? regions_.back().inputs : inputs, Link::kInfluence);
  }
  if (operation.name == "tt.call") flow_.mark_loaded(inputs);
  link_all({&inputs, 1}, operation.results, Link::kInfluence);
  for (const std::string_view name : operation.bound) define_influenced(name, inputs);
}

// `tt.func public @name(arguments) attributes {...} {`
bool begins_kernel(const Line& line) {
  return line.size() > 4 && line[0] == "tt.func" && line[1] == "public" && line[2].starts_with('@') && line[3] == "(" &&
         line.back() == "{";
}

}  // namespace

std::optional<Kernel> read_ttir(std::string_view ttir) {
  const std::vector<Line> lines = lines_of(ttir);
  if (std::ranges::count_if(lines, begins_kernel) != 1) return std::nullopt;
  auto line = std::ranges::find_if(lines, begins_kernel);
  const Tokens header = *line;
  const std::size_t end = closing_bracket(header, 3);
  if (end == header.size()) return std::nullopt;

  Kernel kernel{.name = std::string(header[2].substr(1)), .declarations = {}};
  AddressFlow flow;
  BodyReader body(flow);
  const Locations locations = locations_in(lines);
  for (const Tokens argument : split_list(header.subspan(4, end - 4))) {
    if (!is_value(token_at(argument, 0))) return std::nullopt;
    const std::string& type = kernel.declarations.emplace_back(declaration_of(argument, locations)).type;
    const bool can_be_address = type.starts_with('*') || type == "i64";
    body.define(argument[0], can_be_address ? flow.add_argument(kernel.declarations.size() - 1) : flow.add_value());
  }
  while (!body.has_ended() && ++line != lines.end()) body.read(*line);
  if (!body.has_ended() || !body.is_sound()) return std::nullopt;
  flow.declare(kernel.declarations);
  return kernel;
}

}  // namespace graphlint::recorder::triton
