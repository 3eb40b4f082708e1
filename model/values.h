// Joins the values probe's answers, which come late, to the work that they are about.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <deque>
#include <unordered_map>

#include "model/markers.h"

namespace graphlint::model {

class Values {
 public:
  Values(ProcessFacts& facts, const Calls& calls, Observers& observers, const Actions& actions,
         const Executables& executables, const Markers& markers);
  ~Values();

  void on(const events::KernelLaunched& /*launched*/) {
    if (is_wanted_) note_eager_work();
  }
  void on(const events::WorkIssued& /*issued*/) {
    if (is_wanted_) note_eager_work();
  }
  void on(const events::ThreadEnded& ended) { recent_work_.erase(ended.thread); }
  void on(const events::MarkersAdded& added) { numbered_.erase(added.exec); }
  void on(const events::ExecDestroyed& destroyed) { numbered_.erase(destroyed.exec); }
  void on(const events::ValuesAsked& asked);
  void on(const events::ValuesSeen& seen);
  void on(const events::ValuesRepeated& repeated);

 private:
  class NumberedGraph;
  struct EagerAction;
  struct Request {
    std::shared_ptr<const Action> eager;
    std::shared_ptr<const NumberedGraph> graph;
    Launched launch;
    bool is_counted = false;
  };

  void note_eager_work();
  Request request_for(events::ExecHandle exec);
  void answer(std::uint64_t number, const events::ValuesSeen& seen);
  OperandValues resolve(const events::OperandValues& operand, bool has_fingerprints);
  void count_as_kept(Request& request);

  ProcessFacts& facts_;
  const Calls& calls_;
  Observers& observers_;
  const Actions& actions_;
  const Executables& executables_;
  const Markers& markers_;
  bool is_wanted_ = facts_.has(events::Probe::kValues);

  std::unordered_map<events::ThreadId, std::deque<std::shared_ptr<EagerAction>>> recent_work_;  // the last one first
  std::unordered_map<events::ExecHandle, std::shared_ptr<const NumberedGraph>> numbered_;
  std::deque<Request> requests_;  // the latest
  std::uint64_t request_count_ = 0;
  std::vector<events::ValuesSeen> patterns_;

  // Rows are logged again only where they differ from the last ones of the same place.
  using Place = std::pair<Address, const Layout*>;
  struct LastRows {
    std::uint64_t first = 0, count = 0;
  };
  std::unordered_map<Place, LastRows, boost::hash<Place>> last_rows_;
  std::vector<events::Fingerprint> new_rows_;
  std::uint64_t row_count_ = 0, latest_call_ = 0;
};

}  // namespace graphlint::model
