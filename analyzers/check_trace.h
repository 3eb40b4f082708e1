// Runs the model and every rule over a recording.
#pragma once

#include <memory>

#include "analyzers/analysis.h"
#include "trace/records.h"
#include "trace/seal.h"

namespace graphlint::analyzers {

// Takes a sealed trace's records, one process after another, and keeps only what is live.
class Checker final : public trace::RecordSink {
 public:
  explicit Checker(AnalysisOptions options);
  ~Checker() override;

  void record(std::uint8_t kind, events::Bytes payload) override;
  Analysis finish();

 private:
  class Handler;
  std::unique_ptr<Handler> handler_;
};

// A sealed trace, a raw log or a folder of raw logs.
Analysis check_trace(const trace::Path& path, const trace::ReadOptions& read_options, const AnalysisOptions& options);

}  // namespace graphlint::analyzers
