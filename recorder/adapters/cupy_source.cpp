// CuPy passes an input as `const CArray<...> _raw_x` and an output without the `const`. An array that the kernel
// indexes itself, a `raw` one, lacks the prefix. Its CUB reductions have `void*` in place of the CArray.
#include "recorder/adapters/cupy_source.h"

#include <algorithm>
#include <array>

#include "recorder/adapters/tokens.h"

namespace graphlint::recorder::cupy {
namespace {

using Direction = events::Declaration::Direction;

constexpr std::string_view kElementwisePrefix = "_raw_";

constexpr auto kNumberWords = std::to_array<std::string_view>(
    {"const",     "signed", "unsigned", "bool",    "char",    "short",    "int",      "long",
     "float",     "double", "half",     "__half",  "float16", "bfloat16", "size_t",   "ssize_t",
     "ptrdiff_t", "int8_t", "int16_t",  "int32_t", "int64_t", "uint8_t",  "uint16_t", "uint32_t",
     "uint64_t",  "thrust", "complex",  "std",     ":",       "<",        ">"});

bool has(Tokens tokens, std::string_view token) { return std::ranges::find(tokens, token) != tokens.end(); }

bool is_number(Tokens type) {
  return std::ranges::all_of(type, [](std::string_view word) { return has(kNumberWords, word); });
}

bool points_to_const(Tokens type) {
  const auto last_star = std::find(type.rbegin(), type.rend(), "*");
  return std::find(last_star + 1, type.rend(), "const") < std::find(last_star + 1, type.rend(), "*");
}

// The index of each mention of a name. `name` itself may be the token that declares it, which is left out.
std::vector<std::size_t> uses_of(const std::string_view& name, Tokens code) {
  std::vector<std::size_t> uses;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == name && &code[at] != &name) uses.push_back(at);
  }
  return uses;
}

// The whole source is searched, since macros outside a kernel use its parameters. A namesake elsewhere can only make
// an output seem to be read too.
bool is_only_assigned(const std::string_view& parameter, Tokens source) {
  const auto is_assigned = [source](std::size_t at) {
    if (token_at(source, at + 1) == "[") at = closing_bracket(source, at + 1);
    return token_at(source, at + 1) == "=" && token_at(source, at + 2) != "=";
  };
  const std::vector<std::size_t> uses = uses_of(parameter, source);
  if (std::ranges::all_of(uses, is_assigned)) return true;
  if (uses.size() != 1 || !parameter.starts_with(kElementwisePrefix)) return false;
  // `T& x = _raw_x[...]` gives the element another name.
  const std::vector<std::size_t> aliases = uses_of(parameter.substr(kElementwisePrefix.size()), source);
  return std::ranges::all_of(aliases, is_assigned) &&
         std::ranges::any_of(aliases, [source](std::size_t at) { return token_at(source, at - 1) == "&"; });
}

// A pointer that is only compared may be the end of a range.
bool is_followed(std::string_view pointer, Tokens body) {
  return std::ranges::any_of(uses_of(pointer, body), [body](std::size_t at) {
    const std::string_view next = token_at(body, at + 1);
    return next == "[" || next == "+" || token_at(body, at - 1) == "*" ||
           (next == "-" && token_at(body, at + 2) == ">");
  });
}

struct Definition {
  Tokens source, parameters, body;

  // Only in the kernels that CuPy writes around an operation does a missing `const` mean an output. Those of its
  // fusion and its JIT have none on their inputs either.
  [[nodiscard]] bool marks_inputs() const { return has(parameters, "_ind") || has(parameters, "_in_ind"); }
};

Direction direction_of(Tokens type, const std::string_view& name, const Definition& kernel) {
  const bool is_pointer = has(type, "*"), is_array = has(type, "CArray") && !is_pointer;
  const Direction if_const = has(kernel.body, "const_cast") ? Direction::kUnknown : Direction::kRead;
  if (is_array || (is_pointer && name.starts_with(kElementwisePrefix))) {
    if (type.front() == "const" || name == "_raw__where") return if_const;
    if (!kernel.marks_inputs() && !name.starts_with(kElementwisePrefix)) return Direction::kUnknown;
    return is_only_assigned(name, kernel.source) ? Direction::kWrite : Direction::kReadWrite;
  }
  if (is_pointer) return points_to_const(type) && is_followed(name, kernel.body) ? if_const : Direction::kUnknown;
  const bool holds_no_address = has(type, "CIndexer") || (is_number(type) && !is_wide_integer(text_of(type)));
  return holds_no_address ? Direction::kUnused : Direction::kUnknown;
}

std::vector<events::Declaration> declarations_of(const Definition& kernel) {
  std::vector<events::Declaration> declarations;
  for (const Tokens parameter : split_list(kernel.parameters)) {
    if (parameter.size() < 2 || has(parameter, "#") || has(parameter, "(") || has(parameter, "\\")) break;
    events::Declaration& declaration = declarations.emplace_back();
    const std::string_view& name = parameter.back();
    if (!is_word(name) || has(kNumberWords, name) || has(parameter, "=")) continue;  // unnamed, or an array
    const Tokens type = parameter.first(parameter.size() - 1);
    const bool is_elementwise = name.starts_with(kElementwisePrefix);
    declaration.name = name.substr(is_elementwise ? kElementwisePrefix.size() : 0);
    declaration.type = text_of(type);
    declaration.direction = direction_of(type, name, kernel);
    declaration.is_indexed = has(type, "CArray") && !is_elementwise && declaration.direction != Direction::kUnknown;
  }
  return declarations;
}

// The index of the bracket that opens the parameters, past attributes such as `__launch_bounds__(256)`.
std::size_t parameters_after(Tokens tokens, std::size_t at) {
  for (; at < tokens.size() && tokens[at] != ";" && tokens[at] != "{"; ++at) {
    if (tokens[at] != "(") continue;
    const std::size_t end = closing_bracket(tokens, at);
    if (token_at(tokens, end + 1) == "{") return at;
    at = end;
  }
  return tokens.size();
}

Tokens inside_brackets(Tokens tokens, std::size_t open) {
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

bool are_alike(const events::Declaration& one, const events::Declaration& other) {
  return one.name == other.name && one.type == other.type && one.direction == other.direction;
}

}  // namespace

KernelDeclarations read_source(std::string_view text) {
  const std::vector<std::string_view> all = tokenize(text);
  const Tokens tokens = all;
  KernelDeclarations kernels;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::size_t open = tokens[at] == "__global__" ? parameters_after(tokens, at) : tokens.size();
    if (open == tokens.size() || !is_word(tokens[open - 1])) continue;
    const Tokens parameters = inside_brackets(tokens, open);
    const Tokens body = inside_brackets(tokens, open + parameters.size() + 2);
    const std::vector<events::Declaration> declarations = declarations_of({tokens, parameters, body});
    // Of two definitions, as under `#if` and `#else`, either may be the one that was compiled.
    auto& known = kernels.try_emplace(std::string(tokens[open - 1]), declarations).first->second;
    known.erase(std::ranges::mismatch(known, declarations, are_alike).in1, known.end());
  }
  return kernels;
}

}  // namespace graphlint::recorder::cupy
