#include "tool/run_preload.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <sstream>

#include "trace/error.h"
#include "trace/events/raw_log.h"

namespace graphlint::tool {
namespace {

namespace fs = std::filesystem;

std::string why_not_runnable(const trace::Path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (!fs::exists(status)) return error ? error.message() : "No such file or directory";
  if (fs::is_directory(status)) return "it is a directory";
  return access(file.c_str(), X_OK) == 0 ? "" : "it is not executable";
}

std::string why_elf_ignores_preload(const trace::Path& program) {
  if (access(program.c_str(), R_OK) != 0) return "";
  const std::string start = trace::read_file(program, 1 << 16);
  Elf64_Ehdr header{};
  if (start.size() < sizeof header || !start.starts_with(ELFMAG)) return "";
  std::memcpy(&header, start.data(), sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "it is not a 64-bit program";
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    const std::size_t offset = header.e_phoff + index * sizeof segment;
    if (offset > start.size() - sizeof segment) return "";
    std::memcpy(&segment, start.data() + offset, sizeof segment);
    if (segment.p_type == PT_INTERP) return "";
  }
  return "it is statically linked; link it dynamically (a static CUDA runtime is fine)";
}

}  // namespace

trace::Path find_program(const std::string& name) {
  std::string problem = name.find('/') != std::string::npos ? why_not_runnable(name) : "it is not in PATH";
  if (problem.empty()) return name;
  if (name.find('/') == std::string::npos) {
    const char* path = std::getenv("PATH");
    std::istringstream directories(path != nullptr ? path : "/usr/bin:/bin");
    for (std::string directory; std::getline(directories, directory, ':');) {
      trace::Path candidate = trace::Path(directory.empty() ? "." : directory) / name;
      if (why_not_runnable(candidate).empty()) return candidate;
    }
    if (why_not_runnable(name).empty()) problem += fmt::format("; write ./{} for the one in this folder", name);
  }
  throw Error(fmt::format("cannot run {}: {}", name, problem));
}

std::string why_not_preloadable(const trace::Path& program) {
  struct stat status {};
  if (stat(program.c_str(), &status) != 0) return "";
  if ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) return "it is setuid; run a copy without that bit";
  if ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) return "it is setgid; run a copy without that bit";
  if (getuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0)
    return "it has file capabilities; run a copy without them";
  return why_elf_ignores_preload(program);
}

Preload::Preload()
    : recorder_(fs::canonical("/proc/self/exe").parent_path().parent_path() /
                "lib/graphlint/libgraphlint_recorder.so") {
  if (!fs::exists(recorder_)) {
    throw Error(
        fmt::format("cannot record: {} is missing. It is built only where the headers of CUDA 12.8 or newer are found",
                    recorder_.string()));
  }
  // LD_PRELOAD has no way to quote its separators.
  if (recorder_.string().find_first_of(" :") == std::string::npos) return;
  link_directory_ = make_private_directory("/tmp/graphlint-");
  fs::create_symlink(recorder_, link_directory_ / recorder_.filename());
  recorder_ = link_directory_ / recorder_.filename();
}

Preload::~Preload() {
  std::error_code ignored;
  if (!link_directory_.empty()) fs::remove_all(link_directory_, ignored);
}

std::vector<std::string> Preload::environment(const trace::Path& raw_directory,
                                              const RecorderSettings& settings) const {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      variables.emplace(std::string(*entry, static_cast<std::size_t>(equals - *entry)), equals + 1);
  }
  const auto prepend = [&variables](const char* name, const std::string& value) {
    std::string& list = variables[name];
    list = list.empty() ? value : value + ":" + list;
  };
  prepend("LD_PRELOAD", recorder_.string());
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // or a sanitized program refuses to start behind any preload
  variables.emplace("NVTX_INJECTION64_PATH", recorder_.string());
  variables[events::kRawDirectoryVariable] = fs::absolute(raw_directory).string();
  if (settings.size_cap != 0) variables[events::kSizeCapVariable] = std::to_string(settings.size_cap);
  if (!settings.operators.empty()) variables[events::kOperatorsVariable] = settings.operators;
  if (!settings.step.empty()) variables[events::kStepVariable] = settings.step;
  if (!settings.probes.empty()) variables[events::kProbesVariable] = fmt::to_string(fmt::join(settings.probes, ","));
  if (!settings.sanitizer_library.empty()) variables[events::kSanitizerVariable] = settings.sanitizer_library.string();
  if (const auto [first, last] = settings.probe_launches; first != 0)
    variables[events::kProbeLaunchesVariable] = fmt::format("{}-{}", first, last);

  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
  return environment;
}

trace::Path make_private_directory(const std::string& prefix) {
  std::string pattern = prefix + "XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw Error(fmt::format("cannot make the folder {}: {}", pattern, std::strerror(errno)));
  return pattern;
}

}  // namespace graphlint::tool
