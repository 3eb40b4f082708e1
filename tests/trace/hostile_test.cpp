// A trace from someone else, given to every command that reads one.
#include <algorithm>
#include <sstream>

#include "tests/trace/trace_files.h"

namespace graphlint::test {
namespace {

// Control sequences in 7 and 8 bits, a reversal of direction, and what a shell or Graphviz would act on.
const std::string kHostile =
    "\x1b]0;x\x07\xc2\x9b\x9b\r\b\xe2\x80\xae$(touch ran)`touch ran`\"><IMG SRC=\"../secret.cu\"/>";

const std::vector<std::string> kCommands{
    "check -v --github-annotations --json out.json --sarif out.sarif --junit out.xml --html out.html --dot out.svg",
    "check --write-baseline out.baseline",
    "check --json - --dot out.dot",
    "graphs",
    "graphs --graph 1",
    "graphs --graph 1 --json",
    "dot -",
    "diff graphlint.trace:1 graphlint.trace:2"};

// The checkout is the folder `root`, and beside it lies a secret at which the trace's findings point.
struct Hostile : Files {
  Hostile() {
    const Path secret = write("secret.cu", "int the_secret;\n");
    write("root/.git/HEAD", "");
    std::filesystem::create_symlink(secret, *this / "root/link.cu");
    write_trace([&](Scenario& s, trace::TraceWriter& writer) {
      s.write(events::ProcessEnded{events::ProcessEnded::How::kFinished});
      writer.write(events::ProcessStarted{0, kHostile, kHostile});
      write_events(writer, {secret.string(), "../secret.cu", "link.cu", kHostile});
    });
    std::filesystem::rename(*this / "graphlint.trace", *this / "root/graphlint.trace");
  }

  // For each file, a graph is launched after its buffer was freed there.
  static void write_events(trace::TraceWriter& writer, const std::vector<std::string>& files) {
    writer.write(events::BlindSpot{kHostile});
    writer.write(events::NameDefined{kHostile});
    writer.write(events::KernelDefined{kHostile, {}, {{0, 8}}});
    for (std::uint32_t number = 1; number <= files.size(); ++number) {
      writer.write(events::FrameDefined{.function = kHostile, .file = files[number - 1], .line = 1, .module = "app"});
      writer.write(events::StackDefined{{events::FrameId{number}}});
      const events::Call call{events::NameId{1}, events::StackId{number}};
      const Address buffer = Address{number} << 32U;
      const std::string argument(reinterpret_cast<const char*>(&buffer), sizeof buffer);
      writer.write(events::Allocated{call, MemoryKind::kDevice, buffer, 64});
      writer.write(events::GraphCreated{call, GraphHandle{number}});
      writer.write(events::Named{buffer, number, kHostile});
      writer.write(events::NodeAdded{.call = call,
                                     .graph = GraphHandle{number},
                                     .node = NodeHandle{number},
                                     .operation = {NodeKind::kKernel, events::KernelId{1}, {}, {}, 0, argument},
                                     .range = events::NameId{1}});
      writer.write(events::Instantiated{call, ExecHandle{number}, GraphHandle{number}, false, false, 1});
      writer.write(events::Released{call, MemoryKind::kDevice, buffer});
      writer.write(events::GraphLaunched{call, ExecHandle{number}, kLegacy});
    }
  }

  // Everything that the commands print.
  [[nodiscard]] std::string run_all(const std::string& prefix = "") const {
    std::string printed;
    for (const std::string& command : kCommands) {
      const Outcome outcome = shell("cd root && " + prefix + " graphlint " + command);
      INFO(command, "\n", outcome.err);
      REQUIRE(outcome.exit_code <= 1);
      printed += outcome.out + outcome.err;
    }
    return printed;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Hostile, "no command sends a control character to the terminal") {
  const std::string printed = run_all();
  CHECK(contains(printed, "$(touch ran)"));
  CHECK(std::ranges::none_of(
      printed, [](unsigned char byte) { return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x9b; }));
  CHECK_FALSE(contains(printed, "\xe2\x80\xae"));
}

TEST_CASE_FIXTURE(Hostile, "no output quotes a file from outside the source root") {
  const auto all_output = [this] {
    const std::string printed = run_all();
    return printed + shell("cat root/out.*").out;
  };
  CHECK_FALSE(contains(all_output(), "the_secret"));
  shell("cp --remove-destination secret.cu root/link.cu");
  CHECK(contains(all_output(), "the_secret"));
}

TEST_CASE_FIXTURE(Hostile, "no command runs a program, opens a socket or writes a file that was not asked for") {
  // LeakSanitizer does not work under strace.
  std::ignore = run_all("ASAN_OPTIONS=detect_leaks=0 strace -f -qq -A -o ../calls -e trace=%file,%network,%process");
  std::istringstream calls(read("calls"));
  std::size_t programs = 0, outputs = 0;
  for (std::string call; std::getline(calls, call);) {
    CAPTURE(call);
    programs += contains(call, " execve(") ? 1 : 0;
    for (const char* forbidden : {" socket(", " connect(", " fork(", " vfork(", " mkdir", " creat(", "symlink"})
      CHECK_FALSE(contains(call, forbidden));
    if (!contains(call, "O_WRONLY") && !contains(call, "O_RDWR")) continue;
    ++outputs;
    CHECK((contains(call, "\"out.") || contains(call, "/root/out.")));
  }
  CHECK(programs == kCommands.size());
  CHECK(outputs >= 7);
  CHECK(shell("ls root | grep -v '^out\\.[a-z]*$'").out == "graphlint.trace\nlink.cu\n");
}

}  // namespace graphlint::test
