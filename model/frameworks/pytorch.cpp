// PyTorch and libtorch, with torch.compile.
#include <algorithm>
#include <cctype>
#include <utility>

#include "model/frameworks/framework.h"
#include "model/text_match.h"
#include "trace/names.h"

namespace graphlint::model::frameworks {
namespace {

// Inductor's cache can be anywhere, but each file is named by its hash, in a folder named by two of its letters.
bool is_inductor_output(const events::FrameDefined& frame) {
  constexpr std::string_view kShape = "xx/chhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh.py";
  if (frame.file.size() < kShape.size() || !frame.file.ends_with(".py")) return false;
  const std::string_view tail = std::string_view(frame.file).substr(frame.file.size() - kShape.size());
  const std::string_view hash = tail.substr(3, tail.size() - 6);
  return tail[2] == '/' && tail.starts_with(hash.substr(1, 2)) &&
         hash.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567") == std::string_view::npos;
}

void note_compiled_call(const Frame& frame, Stack& stack) {
  if (!frame.file.ends_with("torch/_dynamo/eval_frame.py")) return;
  const auto caller = std::find_if(std::ranges::find(stack.frames, &frame), stack.frames.end(),
                                   [](const Frame* outer) { return outer->is_users(); });
  if (caller != stack.frames.end()) stack.compiled_call = *caller;
}

void note_model_line(const Frame& frame, Stack& stack) {
  if (stack.model_line != nullptr || frame.is_users() ||
      !is_any(trace::package_of(frame.file), {"transformers", "torchvision", "torchaudio"}))
    return;
  const auto own = std::ranges::find(stack.frames, &frame);
  if (std::none_of(stack.frames.begin(), own, [](const Frame* inner) { return inner->is_users(); }))
    stack.model_line = &frame;
}

bool read_torch_frame(const Frame& frame, Stack& stack) {
  note_model_line(frame, stack);
  note_compiled_call(frame, stack);
  stack.in_compiled_code |= frame.file.ends_with("torch/_inductor/output_code.py") || is_inductor_output(frame);
  stack.adapts_to_capture |=
      starts_with_any(frame.function, {"at::", "c10::"}) && contains(frame.function, "Allocator");
  stack.in_backward_pass |=
      starts_with_any(frame.function, {"torch::autograd::Engine::", "torch::autograd::python::PythonEngine::"}) ||
      frame.file.ends_with("torch/autograd/__init__.py");
  stack.in_graph_machinery |= starts_with_any(frame.function, {"at::CUDAGenerator", "at::cuda::CUDAGraph::"});
  stack.in_optimiser |=
      contains_any(frame.file, {"torch/optim/", "torch/amp/grad_scaler.py", "torch/nn/utils/clip_grad.py"});
  stack.makes_workspace |= frame.function.starts_with("at::cuda::") &&
                           contains_any(frame.function, {"Workspace", "getCurrentCUDABlasHandle"});
  if (frame.file.ends_with("torch/_inductor/cudagraph_trees.py") && !std::exchange(stack.manages_graphs, true))
    stack.bypasses_graphs = stack.in_compiled_code && frame.function.substr(frame.function.rfind('.') + 1) == "_run";
  return starts_with_any(frame.module, {"libtorch", "libc10"}) || contains(frame.file, "torch/_inductor/");
}

void read_torch_parameter(std::string_view kernel, Parameter& parameter) {
  using Kind = Parameter::Kind;
  const bool is_elementwise =
      is_any(kernel, {"at::native::vectorized_elementwise_kernel", "at::native::unrolled_elementwise_kernel"});
  if (parameter.kind == Kind::kReference) {
    if (kernel.starts_with("at::")) parameter.kind = Kind::kNoAddresses;  // its kernels take only empty functors so
  } else if (parameter.kind != Kind::kValue) {
    return;
  } else if (is_elementwise && starts_with_any(parameter.type, {"std::array<char*,", "at::detail::Array<char*,"})) {
    parameter.kind = Kind::kOperands;
  } else if (parameter.type.starts_with("at::cuda::detail::TensorInfo<")) {
    parameter.kind = Kind::kTensorView;
  } else if (starts_with_any(parameter.type, {"OffsetCalculator<", "TrivialOffsetCalculator<"})) {
    parameter.kind = Kind::kNoAddresses;
  }
}

// Which of their elements these touch depends on data, or is only a triangle.
bool reaches_part_of(std::string_view op, const events::Declaration& argument) {
  const bool is_selective =
      contains_any(op, {"index",      "gather",         "scatter",    "embedding",         "take",      "aten::put",
                        "masked",     "nll_loss",       "ctc_loss",   "searchsorted",      "bucketize", "grid_sampler",
                        "unpool",     "segment_reduce", "grouped_mm", "repeat_interleave", "triu",      "tril",
                        "triangular", "cholesky",       "linalg_",    "as_strided_",       "_resize",   "resize_"});
  const bool has_lengths = contains(op, "attention") && !contains(op, "scaled_dot_product");
  const bool is_selector = is_any(argument.name, {"index", "indices", "mask", "target", "offsets"});
  return (is_selective && !is_selector) || has_lengths;
}

bool ignores_old_contents(std::string_view op, const events::Declaration& argument) {
  if (!is_any(argument.name, {"self", "noise"}))
    return !contains_any(op, {"_fused_", "_amp_", "batch_norm"});  // an `out` argument
  if (op.starts_with("aten::_foreach_")) op.remove_prefix(std::string_view("aten::_foreach_").size());
  if (op.starts_with("aten::")) op.remove_prefix(std::string_view("aten::").size());
  return argument.name == "noise" || is_any(op, {"copy_", "fill_", "zero_", "normal_", "uniform_", "random_",
                                                 "bernoulli_", "exponential_", "cauchy_", "geometric_", "log_normal_"});
}

// A schema marks what is written, apart from these.
events::Declaration::Direction unmarked_direction(std::string_view op, const events::Declaration& argument) {
  using enum events::Declaration::Direction;
  const bool is_statistic =
      argument.name.starts_with("running_") && !contains_any(op, {"backward", "no_training", "no_update"});
  return is_statistic || (op == "aten::_cudnn_rnn_backward" && argument.name == "reserve") ||
                 is_any(argument.name, {"dropout_state", "noise"})
             ? kUnknown
             : kRead;
}

bool read_torch_operator(Operator& op) {
  using enum events::Declaration::Direction;
  if (!op.name.starts_with("aten::")) return false;
  op.keeps_items =
      contains_any(op.name, {"resize_", "squeeze_", "transpose_", "::t_", "::swap", "as_strided_", "::set_", "detach_",
                             "requires_grad_", "retain_grad", "rename_", "record_stream"});
  op.is_copy = is_any(op.name, {"aten::copy_", "aten::_foreach_copy_"});
  op.has_shape_from_data =
      contains_any(op.name, {"nonzero", "masked_select", "unique", "repeat_interleave", "bincount"}) &&
      op.name != "aten::is_nonzero";
  op.returns_generator_state = contains(op.name, "attention");
  op.finds_overflow = op.name.starts_with("aten::_amp_foreach_non_finite_check");
  for (events::Declaration& argument : op.arguments) {
    if (argument.name.starts_with("philox_") || is_any(argument.name, {"rng_state", "unused"}))
      op.generator_arguments.push_back(static_cast<std::uint32_t>(&argument - op.arguments.data()));
    argument.is_indexed = reaches_part_of(op.name, argument);
    if (argument.direction == kUnknown) {
      argument.direction = unmarked_direction(op.name, argument);
    } else if (ignores_old_contents(op.name, argument)) {
      argument.direction = kWrite;
    }
  }
  return true;
}

// Batch norm's statistics are updated only while it trains.
Access torch_access_in(const OperatorCall& call, const events::Declaration& argument) {
  if (!argument.name.starts_with("running_")) return Access::kUnknown;
  const bool is_frozen = std::ranges::any_of(call.numbers, [&call](const events::Number& number) {
    return number.bits == 0 && is_any(call.op->arguments[number.argument].name, {"training", "use_input_stats"});
  });
  return is_frozen ? Access::kRead : Access::kWrite;
}

bool is_random_in_torch(const OperatorCall& call) {
  const auto asks_for_dropout = [&call](const events::Number& number) {
    return number.bits != 0 && is_any(call.op->arguments[number.argument].name, {"dropout", "dropout_p"});
  };
  return std::ranges::count(call.op->arguments, "generator", &events::Declaration::name) != 0 ||
         is_any(call.op->name, {"aten::native_dropout", "aten::randperm"}) ||
         std::ranges::any_of(call.numbers, asks_for_dropout);
}

std::string_view torch_operation_of(std::string_view signature) {
  const auto is_letter = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  std::string_view fallback;
  for (std::size_t at = signature.find('<'); at < signature.size(); ++at) {
    std::size_t end = at;
    while (end < signature.size() && is_letter(signature[end])) ++end;
    const std::string_view word = signature.substr(at, end - at);
    at = end;
    if (starts_with_any(word, {"gpu_", "Unary", "Binary", "AUnary", "BUnary", "TensorList"})) continue;
    if (contains_any(word, {"Functor", "_kernel", "functor", "Ops"})) return word;
    if (fallback.empty() && word.size() > 20) fallback = word;
  }
  return fallback;
}

Framework::Allocator torch_allocator_of(const Frame& frame) {
  if (contains(frame.function, "NativeCachingAllocator::")) return {"PyTorch's allocator", true};
  return {contains(frame.function, "CUDAPluggableAllocator::malloc") ? "PyTorch's pluggable allocator" : ""};
}

bool passes_through(const Stack& stack, Words functions) {
  return std::ranges::any_of(stack.frames, [functions](const Frame* frame) {
    return frame->owner == Frame::Owner::kLibrary && contains_any(frame->function, functions);
  });
}

bool is_compiled(const Stack& stack) {
  return std::ranges::any_of(stack.frames, [](const Frame* frame) {
    return contains_any(frame->file, {"torchinductor", "_inductor/", "_aot_autograd/"});
  });
}

constexpr std::string_view kOnShapeFromData =
    "this operator's result has a shape that depends on the data; use a mask or a padded result of fixed size";

bool passes_through_file(const Stack& stack, std::string_view part) {
  return std::ranges::any_of(stack.frames, [part](const Frame* frame) { return contains(frame->file, part); });
}

bool is_in_scaler(const Stack& stack) {
  return passes_through_file(stack, "amp/grad_scaler.py") && !passes_through_file(stack, "torch/optim/");
}

// Many operators wait for the GPU, each for a reason of its own.
std::string_view advise_on_wait(const Stack& stack) {
  if (is_in_scaler(stack))
    return "the gradient scaler decides on the host whether to skip the step; make the optimiser with `fused=True`, "
           "which decides on the GPU, and read the scale only after the replay";
  if (passes_through(stack,
                     {"nonzero_cuda", "nonzero_out", "masked_select", "unique", "repeat_interleave", "bincount"}))
    return kOnShapeFromData;
  if (passes_through(stack, {"is_nonzero"}))
    return "a replay cannot branch in Python; compute both sides and choose with torch.where";
  if (passes_through(stack, {"_local_scalar_dense", "native::item"}))
    return "keep the value in a CUDA tensor, and read it after the replay";
  if (passes_through(stack, {"copy_"}))
    return "copy between a CUDA tensor and a pinned one that you keep, with `non_blocking=True`, so that every replay "
           "does it; read a result only after the replay";
  if (passes_through(stack, {"ynchronize", "query"}))
    return "captured work has not run, so leave the wait out; order streams with `wait_stream`, and synchronise after "
           "the replay";
  return "this operator waits for the GPU; use one that does not, or run it between two graphs";
}

std::string_view advise_in_python(Advice advice, const Stack& stack) {
  switch (advice) {
    case Advice::kKeepValueOnDevice:
      if (is_in_scaler(stack) || passes_through(stack, {"is_nonzero"})) return advise_on_wait(stack);
      if (passes_through(stack, {"linalg"}))
        return "this operator checks its result on the host; use its `_ex` form, or run it between two graphs";
      return "keep the value in a CUDA tensor, and read it after the replay; to branch on it, compute both sides and "
             "choose with torch.where";
    case Advice::kFixResultShape:
      return kOnShapeFromData;
    case Advice::kMakeOnDevice:
      return "make the tensor once before the step, or on the GPU; if its values change, `copy_` them into a static "
             "CUDA tensor before each replay";
    case Advice::kUseCurrentStream:
      return "have the extension launch on `at::cuda::getCurrentCUDAStream()`";
    case Advice::kMakeCapturable:
      return "make the optimiser with `capturable=True`";
    case Advice::kPassNumberInMemory:
      return passes_through_file(stack, "torch/optim/")
                 ? "give the optimiser its `lr` as a CUDA tensor, and `capturable=True` if it has that option"
                 : "keep the number in a CUDA tensor, and update that in place; a CPU tensor is frozen too";
    case Advice::kIndexOnDevice:
      return "keep the position in a CUDA tensor, and use `index_select` or `index_copy_` instead of a slice";
    case Advice::kPadShapes:
      return "pad to a fixed size or a few buckets; a cache that grows needs a static one, written with `index_copy_`";
    case Advice::kChooseOnDevice:
      return "capture a graph for each path, or run both and choose with torch.where";
    case Advice::kAvoidRefresh:
      return stack.manages_graphs
                 ? "if the tensor stays where it is, mark it with `torch._dynamo.mark_static_address`, or "
                   "make it a buffer of the module"
                 : "";
    case Advice::kGraphEveryPiece:
      return "`TORCH_LOGS=cudagraphs,perf_hints` says why, often an input that is changed in place or a CPU tensor; "
             "`fullgraph=True` finds the breaks";
    case Advice::kEndCaptureOnEveryPath:
      return "end the capture in a `finally` block, as `with torch.cuda.graph(...)` does";
    case Advice::kForkStream:
      return "fork the stream with `side.wait_stream(torch.cuda.current_stream())` and join it afterwards, or do the "
             "work on the capturing stream";
    case Advice::kJoinStream:
      return "call `torch.cuda.current_stream().wait_stream(side)` before the capture ends";
    case Advice::kOrderStreams:
      return "order the two streams with `wait_stream`, before the replay for an input and after it for an output";
    case Advice::kCaptureOnOwnThread:
      return "pause that thread during the capture, or capture with `capture_error_mode=\"thread_local\"`";
    case Advice::kAvoidAllocation:
      return "run the step once before the capture, so that it finds its memory ready";
    case Advice::kAvoidWait:
      return advise_on_wait(stack);
    case Advice::kCaptureCopy:
      return "copy from or to a pinned tensor that you keep, with `non_blocking=True`, so that every replay does it";
    case Advice::kNestGraph:
      return "call the inner graph's function here instead of its `replay()`, so that its work is captured too";
    case Advice::kKeepForwardStream:
      return "run the forward pass on the stream that captures, inside `with torch.cuda.stream(stream)`";
    default:
      return "";
  }
}

std::string_view advise_for_torch(Advice advice, const Stack& stack) {
  switch (advice) {
    case Advice::kOrderBlockReuse:
      return "call `record_stream` on the tensor with the stream that uses it, or keep it until that stream is joined";
    case Advice::kKeepBuffer:
      return "keep the tensor for as long as the graph, and `copy_` new values into it instead of replacing it";
    case Advice::kReserveLargest:
      return "allocate the tensor at its largest size before the capture and use slices of it, or capture again "
             "whenever it grows";
    case Advice::kKeepHostBuffer:
      return "keep the CPU tensor for as long as the graph, and `copy_` new values into it";
    case Advice::kKeepSavedBuffers:
      return is_compiled(stack) ? "pass `retain_graph=True` and set `torch._functorch.config.donated_buffer = False`, "
                                  "or capture the forward pass too"
                                : "pass `retain_graph=True`, or capture the forward pass too";
    case Advice::kGiveCaptureOwnPool:
      return "give the capture a pool that eager work does not allocate from, and allocate only on its streams";
    case Advice::kCaptureOnce:
      return "capture once, and `copy_` what changes into the graph's inputs";
    default:
      return stack.has_python ? advise_in_python(advice, stack) : "";
  }
}

}  // namespace

const Framework& pytorch() {
  static const Framework kFramework{.packages = {"torch", "functorch", "torchvision", "torchaudio", "transformers",
                                                 "accelerate", "lightning", "pytorch_lightning"},
                                    .modules = {"libtorch", "libc10"},
                                    .namespaces = {"at::", "c10::", "torch::"},
                                    .headers = {"include/ATen/", "include/c10/", "include/torch/"},
                                    .generated = {"torchinductor", "torch_compile_cache"},
                                    .is_tooling = is_inductor_output,
                                    .read_frame = read_torch_frame,
                                    .read_parameter = read_torch_parameter,
                                    .read_operator = read_torch_operator,
                                    .access_in = torch_access_in,
                                    .is_random = is_random_in_torch,
                                    .operation_of = torch_operation_of,
                                    .allocator_of = torch_allocator_of,
                                    .advise = advise_for_torch};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
