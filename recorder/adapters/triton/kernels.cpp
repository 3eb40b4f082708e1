#include "recorder/adapters/triton/kernels.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "recorder/adapters/triton/ttir.h"
#include "recorder/core/python_objects.h"
#include "recorder/core/session.h"

namespace graphlint::recorder::triton {
namespace {

// Empty if it cannot be read.
std::string contents_of(const std::string& path) {
  constexpr off_t kLargest = off_t{64} << 20U;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return {};
  const off_t size = lseek(file, 0, SEEK_END);
  std::string text(size > 0 && size <= kLargest ? static_cast<std::size_t>(size) : 0, '\0');
  if (pread(file, text.data(), text.size(), 0) != std::ssize(text)) text.clear();
  close(file);
  return text;
}

// Triton's cache has a file for each stage of a compilation.
std::optional<Kernel> kernel_beside(std::string_view binary) {
  constexpr std::string_view kEnding = ".cubin";
  if (!binary.ends_with(kEnding)) return std::nullopt;
  binary.remove_suffix(kEnding.size());
  return read_ttir(contents_of(std::string(binary) + ".ttir"));
}

// Empty unless it is a string.
std::string text_in(const python::Object* object) {
  return object != nullptr && python::derives_from(object, "str") ? python::text_of(object) : "";
}

// A signature maps names to types. It may have more or fewer entries than the kernel has arguments, as with tuples.
void name_from_signature(python::Object* signature, Kernel& kernel) {
  std::vector<std::string> names;
  for (const auto& [name, value] : python::items_of(signature)) {
    const std::string type = text_in(value);
    if (type.empty()) return;
    if (type != "constexpr") names.push_back(name);
  }
  if (names.size() != kernel.declarations.size()) return;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (kernel.declarations[index].name.empty()) kernel.declarations[index].name = names[index];
  }
}

// The method of Triton's CompiledKernel that loads its binary.
bool loads_binary(std::string_view function) { return function.ends_with("_init_handles"); }

// Triton released the GIL just for the load, so it holds no lock that forbids taking it.
std::optional<Kernel> kernel_being_initialized() {
  std::vector<python::Object*> receivers;
  python::find_receivers(loads_binary, receivers);
  if (receivers.empty()) return std::nullopt;
  const python::Gil gil;
  python::Object* compiled = receivers.front();
  std::optional<Kernel> kernel = read_ttir(text_in(python::item_of(python::attribute_of(compiled, "asm"), "ttir")));
  if (kernel) name_from_signature(python::attribute_of(python::attribute_of(compiled, "src"), "signature"), *kernel);
  return kernel;
}

}  // namespace

KernelDeclarations declare_loaded_kernels(const char* path) {
  const events::FrameDefined caller = python::innermost_frame();
  const bool by_triton = caller.file.ends_with("triton/compiler/compiler.py") && loads_binary(caller.function);
  const bool by_inductor = caller.file.find("torch/_inductor/runtime/static_") != std::string::npos;
  std::optional<Kernel> kernel;
  if (path != nullptr) kernel = kernel_beside(path);
  if (by_triton && !kernel) kernel = kernel_being_initialized();
  if (kernel) return {{kernel->name, std::move(kernel->declarations)}};
  if (by_triton || by_inductor)
    report_blind_spot("a Triton kernel's TTIR could not be read, so what it does with its arguments is not known");
  return {};
}

}  // namespace graphlint::recorder::triton
