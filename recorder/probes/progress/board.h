// The words in which an executable's markers say where it stands.
#pragma once

#include <cstddef>

namespace graphlint::recorder::progress {

constexpr std::size_t kLaunchesWord = 0;   // how many have begun
constexpr std::size_t kTimeoutsWord = 1;   // how often a node gave up waiting for its turn
constexpr std::size_t kUnusedWord = 2;     // for a marker that has nothing to end, or nothing to begin
constexpr std::size_t kFirstNodeWord = 3;  // for each node, when it began; 0 unless it is running

}  // namespace graphlint::recorder::progress
