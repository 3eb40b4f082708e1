// The names that types, fields and enumerators have in the source. C++20 has no reflection, but GCC and Clang spell
// out a template's arguments in __PRETTY_FUNCTION__.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graphlint::report::declared {

// From a signature that ends in a list of values: "cut-off" for How::kCutOff, and "" for a value with no enumerator.
std::vector<std::string> names_in_signature(std::string_view signature);

// From GRAPHLINT_FIELDS's "call, stream".
std::vector<std::string> names_in_list(std::string_view list);

template <class Type>
const char* signature_with_type() {
  return __PRETTY_FUNCTION__;
}

template <auto... kValues>
const char* signature_with_values() {
  return __PRETTY_FUNCTION__;
}

template <class Event>
const std::string& type_name() {
  static const std::string kName = names_in_signature(signature_with_type<Event>()).at(0);
  return kName;
}

template <class Record>
const std::vector<std::string>& field_names() {
  static const std::vector<std::string> kNames = names_in_list(Record::kFieldNames);
  return kNames;
}

// By value, for the values below kCount.
template <class Enum, std::size_t kCount>
const std::vector<std::string>& enumerator_names() {
  static const std::vector<std::string> kNames = []<std::size_t... kValues>(std::index_sequence<kValues...>) {
    return names_in_signature(signature_with_values<static_cast<Enum>(kValues)...>());
  }
  (std::make_index_sequence<kCount>());
  return kNames;
}

}  // namespace graphlint::report::declared
