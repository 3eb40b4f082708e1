// A GPU in small: it computes, freezes work in a capture and replays it, and writes the trace that --probe values
// would.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "tests/support/operators.h"

namespace graphlint::test {

class Machine : public Scenario {
 public:
  enum class Mode : std::uint8_t { kEager, kGraphs };
  using Role = events::OperandValues::Role;
  using Body = std::function<void()>;

  explicit Machine(Mode mode = Mode::kGraphs, analyzers::AnalysisOptions options = {},
                   trace::RecordSink* sink = nullptr);

  const bool has_graphs;
  Framework framework{*this};
  bool keeps_fingerprints = true;  // or else only NaNs are looked for
  std::set<Address> too_large;     // operands that the probe leaves out

  // Zeros, which nothing was seen to write. Items of every type are held as floats.
  View make(const std::vector<std::uint64_t>& sizes, const std::string& type = "float32", Line line = {});
  void release(const View& view);
  std::span<float> items(const View& view);

  // Returns what repeats the work: with graphs a replay of its capture, and otherwise the work itself.
  Body graphed(const Body& work, Line line = {});

  struct Target {
    View view;
    Role role{};
    std::uint32_t argument = 0;
    bool is_exact = true;
  };

  // Runs `body` now, or at each replay, and reads the targets around it.
  void perform(const Operation& operation, std::vector<Target> targets, Body body, Line line = {});

  // The same as an operator of one kernel.
  void operate(const std::string& op, const std::vector<Operand>& operands, const std::vector<NamedNumber>& numbers,
               const std::vector<View>& results, Body body, Line line = {});

 private:
  struct Work {
    NodeHandle node{};
    std::uint64_t call = 0;
    std::vector<Target> targets;
    Body body;
  };

  void start(Work work);
  events::ActionValues run(const Work& work, bool is_node);
  events::OperandValues read(const Target& target);
  void answer(const events::ValuesAsked& asked, std::vector<events::ActionValues> actions);

  std::map<Address, std::vector<float>> memory_;
  std::multimap<std::uint64_t, Buffer> spares_;
  std::map<std::pair<Address, events::LayoutId>, std::vector<events::Fingerprint>> last_rows_;
  std::vector<Work>* captured_ = nullptr;
  std::uint64_t requests_ = 0;
  std::uint32_t graphs_ = 0;
};

}  // namespace graphlint::test
