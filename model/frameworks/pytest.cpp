// pytest, its plugins and its workers.
#include "model/frameworks/framework.h"
#include "model/text_match.h"
#include "trace/names.h"

namespace graphlint::model::frameworks {
namespace {

bool is_test_runner(const events::FrameDefined& frame) {
  const std::string_view package = trace::package_of(frame.file);
  return is_any(package, {"pytest", "xdist", "execnet"}) || package.starts_with("pytest_") ||
         frame.file.ends_with("/bin/pytest") || frame.file.ends_with("/bin/py.test");
}

}  // namespace

const Framework& pytest() {
  static const Framework kFramework{.packages = {"_pytest", "pluggy"}, .is_tooling = is_test_runner};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
