// The one exception for "graphlint could not do its job". Its text is the whole message to the user.
#pragma once

#include <stdexcept>

namespace graphlint {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Content that no recorder writes. The reader adds which file it came from.
class DamagedTrace : public Error {
 public:
  using Error::Error;
};

}  // namespace graphlint
