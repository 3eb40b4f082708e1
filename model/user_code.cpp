#include "model/user_code.h"

#include <fnmatch.h>

#include <cctype>
#include <utility>

#include "model/frameworks/framework.h"
#include "model/text_match.h"
#include "trace/names.h"

namespace graphlint::model {
namespace {

using Owner = Frame::Owner;
using trace::package_of;

bool matches(const std::vector<std::string>& patterns, const std::string& file) {
  return std::ranges::any_of(
      patterns, [&file](const std::string& pattern) { return fnmatch(pattern.c_str(), file.c_str(), 0) == 0; });
}

// Whether any framework lists a name that passes the test.
template <class Test>
bool is_listed(Framework::Names Framework::*list, Test test) {
  return std::ranges::any_of(all_frameworks(),
                             [&](const Framework* framework) { return std::ranges::any_of(framework->*list, test); });
}

bool is_framework(std::string_view package) {
  return is_listed(&Framework::packages, [package](std::string_view name) { return name == package; });
}

bool is_tooling(const events::FrameDefined& frame) {
  return std::ranges::any_of(all_frameworks(), [&frame](const Framework* framework) {
    return framework->is_tooling != nullptr && framework->is_tooling(frame);
  });
}

bool is_python_library(std::string_view file) {
  if (const std::string_view package = package_of(file); !package.empty()) return is_framework(package);
  if (file.starts_with('<')) return !starts_with_any(file, {"<stdin", "<ipython", "<python-input"});
  return contains_any(file, {"lib/python3", "lib64/python3"}) || file.ends_with(".pyx") ||
         is_listed(&Framework::generated, [file](std::string_view part) { return contains(file, part); });
}

bool is_vendor_module(std::string_view module) {
  return starts_with_any(
      module, {"libcublas", "libcudnn", "libnccl", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcutensor",
               "libnvshmem", "libnvinfer", "libnpp", "libnvjpeg", "libmpi", "libuct", "libucp"});
}

bool is_library_module(std::string_view module) {
  return is_vendor_module(module) ||
         starts_with_any(module, {"libc.so", "ld-linux", "libpthread", "libstdc++", "libc++", "libgcc_s", "libgomp",
                                  "libffi", "libcuda.", "libcudart", "python", "libpython"}) ||
         is_listed(&Framework::modules, [module](std::string_view prefix) { return module.starts_with(prefix); });
}

bool has_api_prefix(std::string_view function, Words prefixes) {
  return std::ranges::any_of(prefixes, [function](std::string_view prefix) {
    return function.size() > prefix.size() && function.starts_with(prefix) &&
           std::isupper(static_cast<unsigned char>(function[prefix.size()])) != 0;
  });
}

bool is_vendor_function(std::string_view function) {
  return has_api_prefix(function, {"cublas", "cudnn", "nccl", "cufft", "curand", "cusolver", "cusparse", "cutensor"});
}

bool is_launch_stub(std::string_view function) { return contains(function, "__device_stub_"); }

bool is_library_function(std::string_view function) {
  return has_api_prefix(function, {"cu", "cuda"}) || is_vendor_function(function) || function == "_start" ||
         starts_with_any(function, {"std::", "__gnu_cxx::", "__cuda", "libcudart_static",
                                    "cudart::", "cuda::", "thrust::", "cub::"}) ||
         is_listed(&Framework::namespaces, [function](std::string_view name) { return function.starts_with(name); });
}

bool is_library_header(std::string_view file) {
  return starts_with_any(file, {"/usr/include/", "/usr/lib/", "/usr/local/cuda", "/opt/nvidia/"}) ||
         is_framework(package_of(file)) ||
         contains_any(file, {"include/c++/", "-linux/include/", "include/cuda_runtime", "include/crt/", "include/cccl/",
                             "thrust/", "/cub/", "include/cutlass/", ".cudafe1.", "tmpxft_"}) ||
         is_listed(&Framework::headers, [file](std::string_view part) { return contains(file, part); });
}

Owner native_owner(const events::FrameDefined& frame) {
  const bool is_python_itself =
      contains(frame.module, ".cpython-") && contains_any(frame.file, {"Modules/", "Include/"});
  if (is_python_itself || is_library_module(frame.module) || is_framework(frame.package) ||
      is_launch_stub(frame.function))
    return Owner::kLibrary;
  if (frame.line == 0) return is_library_function(frame.function) ? Owner::kLibrary : Owner::kUserWithoutLine;
  return is_library_header(frame.file) || frame.function.starts_with("std::") ? Owner::kLibrary : Owner::kUser;
}

// nvcc gives each kernel a host function of the same name, whose only job is to call the stub.
bool is_kernel_host_function(const Frame& frame, const Frame& stub) {
  const std::string name(trace::unqualified(frame.function));
  return contains(stub.function, std::to_string(name.size()) + name) ||
         stub.function.ends_with("__wrapper__device_stub_" + name);
}

void find_first_caller(Stack& stack) {
  for (std::size_t index = 0; index < stack.frames.size(); ++index) {
    const Frame& frame = *stack.frames[index];
    if (frame.language == events::Language::kPython) break;
    const Frame* callee = index > 0 ? stack.frames[index - 1] : nullptr;
    const bool is_api = frame.owner == Owner::kLibrary &&
                        (has_api_prefix(frame.function, {"cu", "cuda"}) || is_vendor_function(frame.function));
    if (is_api) stack.api_function = frame.function;
    if (is_api || is_launch_stub(frame.function) ||
        (callee != nullptr && is_launch_stub(callee->function) && is_kernel_host_function(frame, *callee))) {
      stack.first_caller = index + 1;
    } else if (frame.owner == Owner::kUser) {
      break;
    }
  }
}

}  // namespace

Owner owner_of(const events::FrameDefined& frame, const UserCode& user_code) {
  if (frame.line != 0 && matches(user_code.exclude, frame.file)) return Owner::kLibrary;
  if (frame.line != 0 && matches(user_code.include, frame.file) && !is_launch_stub(frame.function)) return Owner::kUser;
  if (frame.language != events::Language::kPython) return native_owner(frame);
  if (frame.line == 0 || is_python_library(frame.file)) return Owner::kLibrary;
  return is_tooling(frame) ? Owner::kTooling : Owner::kUser;
}

Stack make_stack(std::vector<const Frame*> frames) {
  Stack stack{.frames = std::move(frames)};
  find_first_caller(stack);
  for (const Frame* frame : stack.frames) {
    stack.has_python |= frame->language == events::Language::kPython;
    for (const Framework* framework : all_frameworks()) {
      const bool is_own = framework->read_frame != nullptr && framework->read_frame(*frame, stack);
      if (is_own && stack.framework == nullptr) stack.framework = framework;
      stack.in_allocator |= framework->allocator_of != nullptr && !framework->allocator_of(*frame).name.empty();
    }
    stack.in_vendor_library |=
        is_vendor_module(frame->module) || (frame->owner == Owner::kLibrary && is_vendor_function(frame->function));
  }
  return stack;
}

}  // namespace graphlint::model
