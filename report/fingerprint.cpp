#include "report/fingerprint.h"

#include <fmt/core.h>

#include <set>

#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

// std::hash may differ between builds.
std::uint64_t fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

// Where a virtual environment lives, and what lies outside the source root, differ from machine to machine.
std::string portable_path(const std::string& file) {
  constexpr std::string_view kPackages = "-packages/";
  if (const std::size_t at = file.rfind(kPackages); at != std::string::npos) return file.substr(at + kPackages.size());
  return file.starts_with('/') ? trace::Path(file).filename().string() : file;
}

}  // namespace

std::string Identity::fingerprint() const {
  return fmt::format("{:016x}", fnv1a(join({rule, file, function, join(kernels, "\n")}, "\n")));
}

Identity identity_of(const analyzers::Finding& finding, const Sources& sources) {
  const model::Frame* frame = finding.anchor.location();
  if (frame == nullptr) frame = finding.call.location();
  const Place place = frame != nullptr ? place_of(*frame, sources) : place_of(finding, sources);
  std::set<std::string> kernels;
  for (const model::Kernel* kernel : finding.kernels) {
    if (kernel != nullptr) kernels.insert(kernel->short_name);
  }
  return {.rule = std::string(finding.rule->id),
          .file = portable_path(place.file.empty() ? place.module : place.file),
          .function = frame != nullptr ? frame->function : "",
          .kernels = {kernels.begin(), kernels.end()}};
}

}  // namespace graphlint::report
