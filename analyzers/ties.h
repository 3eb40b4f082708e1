// The things in a run that a fault concerns. Two faults with a thing in common may be cause and effect, which
// causes.cpp alone decides.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "model/failure.h"

namespace graphlint::analyzers {

struct Tie {
  enum class To : std::uint8_t {
    kExecutable,
    kLaunches,
    kGraph,
    kBuffer,
    kBirth,
    kFailure,
    kWork,
    kCallSite,
    kEagerWork,
    kSeries,
    kOverrun,
  };

  To to{};
  std::uint64_t id = 0, site = 0;
  auto operator<=>(const Tie&) const = default;

  static Tie of(const model::Executable& executable) { return {To::kExecutable, executable.instantiated.serial}; }
  static Tie of(const model::GraphInfo& graph) { return {To::kGraph, graph.number}; }
  static Tie of(const model::Allocation& buffer) { return {To::kBuffer, buffer.number}; }
  static Tie of(const model::Failure& failure) { return {To::kFailure, failure.call.serial}; }

  // The launches that bring a graph's own allocation to life.
  static Tie birth_of(const model::Allocation& buffer) { return {To::kBirth, buffer.number}; }
  // What a kernel touches outside its arguments.
  static Tie stray_of(const model::Call& call) { return {To::kOverrun, call.serial}; }
  static Tie work_of(const model::Call& call) { return {To::kWork, call.serial}; }
  static Tie site_of(const model::Call& call) {
    return {To::kCallSite, 0, reinterpret_cast<std::uintptr_t>(call.stack)};
  }
  static Tie launches_of(const model::Executable& executable, const model::Call& from) {
    return {To::kLaunches, executable.instantiated.serial, site_of(from).site};
  }
  // Faults of one rule that came together, and most likely have one fix.
  static Tie series_from(const model::Call& first) { return {To::kSeries, first.serial}; }
  static Tie eager_work() { return {To::kEagerWork}; }
};

using Ties = std::vector<Tie>;

}  // namespace graphlint::analyzers
