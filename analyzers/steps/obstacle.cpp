#include "analyzers/steps/obstacle.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "analyzers/describe.h"
#include "model/frameworks/framework.h"

namespace graphlint::analyzers {
namespace {

struct ObstacleWords {
  std::string_view variety, object;
  std::optional<model::Advice> advice;
  std::string_view help;
};

const ObstacleWords& words_for(Obstacle::Kind kind) {
  using enum model::Advice;
  static constexpr std::array<ObstacleWords, 20> kWords{{
      {"wait", "a wait for the GPU", kAvoidWait, "order streams with events, and wait for results after the launch"},
      {"read-back", "a value that goes back to the host", kKeepValueOnDevice,
       "keep the value in device memory and decide there; to see it, copy it to pinned memory with cudaMemcpyAsync and "
       "read that after the launch"},
      {"shape from data", "a shape that depends on the data", kFixResultShape,
       "use a mask or a padded result of fixed size"},
      {"pageable upload", "an upload from ordinary host memory", kMakeOnDevice,
       "upload it before the step, or with cudaMemcpyAsync from pinned memory that outlives the graph"},
      {"blocking copy", "a copy that the host waits for", kCaptureCopy, "use cudaMemcpyAsync on the step's stream"},
      {"legacy stream", "work on the legacy default stream", kUseCurrentStream,
       "give this call a stream of your own; a library takes it through its handle, as with cublasSetStream"},
      {"allocation", "an allocation or a free", kAvoidAllocation,
       "allocate and free outside the step, or use cudaMallocAsync and cudaFreeAsync on its stream"},
      {"graph launch", "the launch of another graph", kNestGraph,
       "run that graph's work here instead, or add it with cudaGraphAddChildGraphNode"},
      {"optimiser", "an optimiser that is not capturable", kMakeCapturable, "make the optimiser capturable"},
      {"outside event", "a wait for work from outside it", std::nullopt,
       "wait before the step, or move that work into it"},
      {"unjoined stream", "a stream that is not joined", kJoinStream,
       "have the step's stream wait for that one before the step ends"},
      {"host effect", "leave out what the CPU does here", std::nullopt,
       "keep that tensor on the GPU, or move the call out of the step"},
      {"host source", "upload from host memory that no launch refills", kMakeOnDevice,
       "upload from pinned memory that outlives the graph, and fill that before each launch"},
      {"unforked work", "leave out the work of a stream that was not forked from it", kForkStream,
       "fork that stream from the step's with an event, and join it afterwards"},
      {"number", "freeze a number that changes", kPassNumberInMemory,
       "keep the number in device memory and pass its address, or set the node's parameters before each launch"},
      {"offset", "freeze an offset that changes", kIndexOnDevice,
       "pass the whole buffer, and keep the position in device memory"},
      {"shape", "freeze a size that changes", kPadShapes,
       "launch for the largest size and keep the true one in device memory, or capture a graph for each size"},
      {"input", "keep using the buffer of one call", std::nullopt,
       "give the graph a static buffer, and copy each new input into it"},
      {"state", "keep reading the state of one call", std::nullopt,
       "copy the new state into the old buffer, instead of replacing it"},
      {"control flow", "freeze a branch that changes", kChooseOnDevice,
       "capture a graph for each path, or decide on the device, as with a conditional node"},
  }};
  static_assert(kWords.size() == static_cast<std::size_t>(Obstacle::Kind::kControlFlow) + 1);
  return kWords.at(static_cast<std::size_t>(kind));
}

}  // namespace

std::string Obstacle::placed_label() const {
  return model_line() != nullptr ? fmt::format("{} ({})", label, where(*model_line())) : label;
}

std::string_view Obstacle::variety() const { return words_for(kind).variety; }

std::string Obstacle::message(std::string_view step) const {
  return is_refused() ? fmt::format("a capture of {} would refuse {}", step, words_for(kind).object)
                      : fmt::format("a graph of {} would {}", step, words_for(kind).object);
}

std::string_view Obstacle::help() const {
  const ObstacleWords& words = words_for(kind);
  return words.advice ? advice_for(*words.advice, worker.call, words.help, operator_in(worker.scope)) : words.help;
}

}  // namespace graphlint::analyzers
