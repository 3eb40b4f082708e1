// C++ names, as people would write them.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::trace {

// Anything that is no mangled name comes back unchanged.
std::string demangle(const std::string& name);
std::string demangle_type(const std::string& name);

// "void ns::scale<float>(float*)" becomes "ns::scale".
std::string qualified_name(std::string_view demangled);

// "ns::Cache::~Cache" becomes "~Cache".
std::string_view unqualified(std::string_view qualified_name);

// The installed Python package that holds a file; empty if none does.
std::string_view package_of(std::string_view file);

}  // namespace graphlint::trace
