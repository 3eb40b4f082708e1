// The operator hook in real builds of PyTorch. GRAPHLINT_TEST_TORCHES lists interpreters whose PyTorch it recognises,
// and GRAPHLINT_TEST_OLD_TORCHES some whose PyTorch it does not.
#include <fmt/format.h>

#include <bit>

#include "tests/recorder/pythons.h"

namespace graphlint::test {
namespace {

std::vector<std::string> torch_commands(const std::string& story, const char* variable = "GRAPHLINT_TEST_TORCHES") {
  std::vector<std::string> commands = python_commands("torch_stories.py", paths_in(variable));
  for (std::string& command : commands) command += " " + story;
  if (commands.empty()) skip_without(variable);
  return commands;
}

template <class Definition, class Id>
Definition defined(const Events& log, Id id) {
  return log.all<Definition>().at(static_cast<std::size_t>(id) - 1);
}

// As in "aten::mm self=float32[2,4]/[4,1] alpha=2", with a '!' after what the schema marks as written.
std::string text_of(const Events& log, const events::OperatorEntered& call) {
  const auto op = defined<events::OperatorDefined>(log, call.op);
  std::string text = op.name;
  for (const events::Tensor& tensor : call.tensors) {
    const events::Declaration& argument = op.arguments.at(tensor.argument);
    const auto layout = defined<events::LayoutDefined>(log, tensor.layout);
    text += fmt::format(" {}{}={}[{}]/[{}]", argument.name,
                        argument.direction == events::Declaration::Direction::kReadWrite ? "!" : "", layout.type,
                        fmt::join(layout.sizes, ","), fmt::join(layout.strides, ","));
  }
  for (const events::Number& number : call.numbers) {
    const double value = number.kind == events::Number::Kind::kReal
                             ? std::bit_cast<double>(number.bits)
                             : static_cast<double>(static_cast<std::int64_t>(number.bits));
    text += fmt::format(" {}={}", op.arguments.at(number.argument).name, value);
  }
  return text;
}

// What the log says about each launch: its operator, and its model and module.
struct Launches {
  explicit Launches(const Events& log) {
    std::string call, module;
    for (const Events::Record& record : log.only<events::OperatorEntered, events::OperatorLeft, events::ModuleEntered,
                                                 events::NodeAdded, events::KernelLaunched>()) {
      if (record.is<events::OperatorEntered>()) {
        call = text_of(log, record.as<events::OperatorEntered>());
      } else if (record.is<events::OperatorLeft>()) {
        call.clear();
      } else if (record.is<events::ModuleEntered>()) {
        const auto entered = record.as<events::ModuleEntered>();
        module = log.name(entered.model) + ":" + log.name(entered.path);
      } else {
        calls += call + "\n";
        modules += module + " ";
      }
    }
  }

  std::string calls, modules;
};

}  // namespace

RECORDING("each launch has its operator, with tensors, strides, lists and numbers, and nested ones resume") {
  for (const std::string& command : torch_commands("operators")) {
    CAPTURE(command);
    const Events log = events_of(command);
    CHECK(Launches(log).calls ==
          "aten::lerp self=bfloat16[2,2,2,2,2,3]/[96,48,24,12,6,2] end=bfloat16[2,2,2,2,2,3]/[96,48,24,12,6,2] "
          "out!=bfloat16[2,2,2,2,2,3]/[48,24,12,6,3,1] weight=0.25\n"
          "aten::_foreach_add_ self!=float32[2]/[1] self!=float32[3]/[1] scalar=7\n"
          "aten::fmod self=float32[5]/[1] other=0.5\n"
          "aten::roll self=float32[3,3]/[3,1] shifts=1 shifts=-2 dims=0 dims=1\n"
          "aten::mm self=float32[3,3]/[3,1] mat2=float32[3,3]/[3,1]\n"
          "aten::roll self=float32[3,3]/[3,1] shifts=1 shifts=-2 dims=0 dims=1\n"
          "\n");
    CHECK_FALSE(contains(log.blind_spots(), "operators"));
  }
}

RECORDING("each launch has its module, also in a backward pass on another thread") {
  for (const std::string& command : torch_commands("modules")) {
    CAPTURE(command);
    CHECK(Launches(events_of(command)).modules ==
          "Model:layers.0.up Model:layers.0.down Model:layers.1.up Model:layers.1.down Model: "
          "Model:layers.1.down Model:layers.1.down Model:layers.1.up Model:layers.1.up "
          "Model:layers.0.down Model:layers.0.down Model:layers.0.up ");
  }
}

RECORDING("a freed parameter is reported by its name") {
  write("graphlint.toml", "[rules]\nhost-pointer-in-kernel = \"off\"\n");  // its activations are the CPU's
  for (const std::string& command : torch_commands("stale_weight")) {
    CAPTURE(command);
    const Outcome outcome = run(command, "--config graphlint.toml");
    expect_finding(outcome, "stale-address", "weight");
    expect(outcome, 1, "layers.1.down.weight (float32[4, 8])");
    expect(outcome, 1, "aten::mm in layers.1.down");
  }
}

RECORDING("operators are followed for a while after a capture, or always, or never") {
  for (const std::string& command : torch_commands("long_eager_run")) {
    CAPTURE(command);
    const std::string usual = Launches(events_of(command)).calls;
    CHECK(usual.starts_with("aten::mm"));
    CHECK_FALSE(contains(usual, "aten::fmod"));
    CHECK(contains(usual, "aten::roll"));
    CHECK(contains(Launches(events_of("GRAPHLINT_OPERATORS=all " + command)).calls, "aten::fmod"));
    const Events none = events_of("GRAPHLINT_OPERATORS=none " + command);
    CHECK(none.all<events::OperatorEntered>().empty());
    CHECK(contains(none.blind_spots(), "were not recorded"));
  }
}

RECORDING("results, profiles, compiled graphs and tensor subclasses are as they are without the recorder") {
  for (const std::string& command : torch_commands("unusual_tensors")) {
    CAPTURE(command);
    const Outcome bare = shell(command);
    REQUIRE_MESSAGE(bare.exit_code == 0, bare.err);
    CHECK(run(command, "--no-check").out == bare.out);
    CHECK_FALSE(Events(*this / "graphlint.trace").all<events::TensorNamed>().empty());
  }
}

RECORDING("a PyTorch that is not recognised runs, is checked by its kernels' words, and is named as a blind spot") {
  for (const std::string& command : torch_commands("one_launch", "GRAPHLINT_TEST_OLD_TORCHES")) {
    CAPTURE(command);
    const Outcome outcome = run(command);
    CHECK(outcome.out.starts_with("done [2.0, 2.0]\n"));
    expect(outcome, 1, "this PyTorch's operators are not recognised");
    expect(outcome, 1, "[host-pointer-in-kernel]");
  }
}

RECORDING("a write to an older CPU tensor in a capture is found, and no temporary, view or repeated write is") {
  for (const std::string& command : torch_commands("host_effects"))
    expect_finding(run(command), "unreplayed-host-effect", "count");
}

}  // namespace graphlint::test
