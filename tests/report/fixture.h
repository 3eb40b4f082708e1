// Findings made by hand, so that these tests and their snapshots do not change with any rule's wording.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "report/report.h"
#include "tests/support/files.h"

namespace graphlint::test {

// A source tree with src/serve.cu and app/model.py, and the symbols that findings point into.
class Project {
 public:
  Project();

  static model::Frame line(const std::string& function, const std::string& file, std::uint32_t number);
  model::Call call(const std::vector<model::Frame>& innermost_first);

  // A stale-address error about the kernel `lookup`, at src/serve.cu:3 unless told otherwise.
  analyzers::Finding finding(const model::Frame& place = line("cache::grow", "src/serve.cu", 3));
  const model::Kernel* kernel(const std::string& name);

  // Of one finished process with 2 graphs and 240 launches.
  [[nodiscard]] report::Report report_of(std::vector<analyzers::Finding> findings) const;

  Scratch folder;
  report::Sources sources{folder.path()};

 private:
  std::deque<model::Frame> frames_;
  std::deque<model::Stack> stacks_;
  std::deque<model::Kernel> kernels_;
};

}  // namespace graphlint::test
