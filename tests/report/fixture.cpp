#include "tests/report/fixture.h"

#include <utility>

namespace graphlint::test {
namespace {

constexpr analyzers::RuleInfo kStaleAddress{.id = "stale-address", .level = analyzers::Level::kError};
const std::string kEntryPoint = "cuMemFree_v2";

}  // namespace

Project::Project() {
  folder.write("src/serve.cu",
               "void grow() {\n"
               "  cudaMalloc(&table, 4096);\n"
               "  cudaFree(table);\n"
               "\tcudaFree(weights);\n"
               "}\n");
  folder.write("app/model.py", "def step():\n    graph.replay()\n");
}

model::Frame Project::line(const std::string& function, const std::string& file, std::uint32_t number) {
  model::Frame frame{{.function = function, .file = file, .line = number, .module = "serve"}};
  frame.owner = number != 0 ? model::Frame::Owner::kUser : model::Frame::Owner::kUserWithoutLine;
  if (file.ends_with(".py")) frame.language = events::Language::kPython;
  return frame;
}

model::Call Project::call(const std::vector<model::Frame>& innermost_first) {
  model::Stack& stack = stacks_.emplace_back();
  for (const model::Frame& frame : innermost_first) stack.frames.push_back(&frames_.emplace_back(frame));
  return {.entry_point = &kEntryPoint, .stack = &stack, .serial = stacks_.size()};
}

const model::Kernel* Project::kernel(const std::string& name) {
  return &kernels_.emplace_back(model::Kernel{.full_name = "ops::" + name + "(int const*, int*)", .short_name = name});
}

analyzers::Finding Project::finding(const model::Frame& place) {
  return {.rule = &kStaleAddress,
          .level = analyzers::Level::kError,
          .call = call({place}),
          .message = "graph 1 reads a buffer that was freed",
          .kernels = {kernel("lookup")},
          .processes = {model::ProcessName::of("", 1)},
          .input = folder / "serve.trace"};
}

report::Report Project::report_of(std::vector<analyzers::Finding> findings) const {
  analyzers::Analysis analysis{.findings = std::move(findings)};
  analysis.runs = {{.how = events::RunEnded::How::kExited, .recorder_loaded = true}};
  analysis.processes = {{.name = model::ProcessName::of("", 1),
                         .started = {.program = "serve"},
                         .ending = events::ProcessEnded::How::kFinished,
                         .graphs = 2,
                         .working_graphs = 2,
                         .nodes = 12,
                         .launches = 240}};
  analyzers::Totals totals = totals_of(analysis);
  return {std::move(analysis), std::move(totals), sources};
}

}  // namespace graphlint::test
