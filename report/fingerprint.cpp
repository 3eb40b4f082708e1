#include "report/fingerprint.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/describe.h"
#include "analyzers/identity.h"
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

std::string digest_of(const std::vector<std::string>& parts) {
  return fmt::format("{:016x}", fnv1a(join(parts, "\n")));
}

std::string portable_file(const Place& place) { return portable_path(place.file.empty() ? place.module : place.file); }

// Without a function's name, an offset would change with every build.
std::string function_at(const model::Frame& frame, const Sources& sources) {
  return fmt::format("{} in {}", frame.function.empty() ? "a function" : frame.function,
                     portable_file(place_of(frame, sources)));
}

// A new parameter does not make it another kernel, but another template argument does.
std::string without_parameters(const model::Kernel& kernel) {
  std::string name = analyzers::name_of(kernel);
  int depth = 0;
  while (name.ends_with(')') || (depth > 0 && !name.empty())) {
    depth += name.back() == ')' ? 1 : name.back() == '(' ? -1 : 0;
    name.pop_back();
    if (depth == 0) break;
  }
  return name;
}

}  // namespace

std::string Identity::digest() const { return digest_of({rule, join(parts, "\n")}); }

Identity identity_of(const analyzers::Finding& finding, const Sources& sources) {
  Identity identity{std::string(finding.rule->id), {}};
  const model::Frame* line = finding.call.location();
  identity.parts.push_back(finding.line_can_move ? "released by the garbage collector"
                           : line != nullptr     ? "at " + function_at(*line, sources)
                                                 : "in " + portable_file(place_of(finding, sources)));
  std::vector<std::string> makers;
  for (const model::Frame* frame : origin_of_buffer(finding)) makers.push_back(function_at(*frame, sources));
  if (!makers.empty()) identity.parts.push_back("buffer from " + join(makers, ", from "));
  // Fixing the first illegal call of a capture uncovers the next, which must not inherit its entry.
  if (const std::string call = finding.call.name(); makers.empty() && !call.empty() && !finding.line_can_move)
    identity.parts.push_back("call " + call);

  if (!finding.variety.empty()) identity.parts.push_back("kind " + std::string(finding.variety));

  std::set<std::string> kernels;
  for (const model::Kernel* kernel : finding.kernels) kernels.insert("kernel " + without_parameters(*kernel));
  identity.parts.insert(identity.parts.end(), kernels.begin(), kernels.end());
  if (const model::Frame* site = finding.graph_site.location())
    identity.parts.push_back("graph from " + function_at(*site, sources));
  return identity;
}

std::string Fingerprint::digest() const { return digest_of({rule, file, function, join(kernels, "\n")}); }

Fingerprint fingerprint_of(const analyzers::Finding& finding, const Sources& sources) {
  const model::Frame* frame = finding.anchor.fingerprinted_location();
  if (frame == nullptr) frame = finding.formerly.call.value_or(finding.call).fingerprinted_location();
  const Place place = frame != nullptr ? place_of(*frame, sources) : place_of(finding, sources);
  std::set<std::string> kernels;
  for (const model::Kernel* kernel : finding.kernels) {
    if (kernel != nullptr) kernels.insert(kernel->short_name);
  }
  return {.rule = std::string(finding.rule->id),
          .file = portable_file(place),
          .function = frame != nullptr ? frame->function : "",
          .kernels = {kernels.begin(), kernels.end()}};
}

}  // namespace graphlint::report
