// DLPack capsules. These are not nanobind's, whose deleters take the GIL: JAX drops a tensor on a thread of its own,
// and may do so while the interpreter exits.
#include "host/python/binding/tensors.h"

#include "host/python/binding/errors.h"
#include "host/python/binding/interpreter.h"

namespace warpath::python {
namespace {

// DLManagedTensor and DLManagedTensorVersioned.
struct LegacyTensor {
  static constexpr const char* capsule_name = "dltensor";

  nb::dlpack::dltensor tensor;
  void* context = nullptr;
  void (*deleter)(LegacyTensor*) = nullptr;
};

struct VersionedTensor {
  static constexpr const char* capsule_name = "dltensor_versioned";

  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* context = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  std::uint64_t flags = 0;
  nb::dlpack::dltensor tensor;
};

static_assert(sizeof(LegacyTensor) == 64 && sizeof(VersionedTensor) == 80);

struct TypeNames {
  ElementType type;
  nb::dlpack::dtype dlpack;
  const char* numpy;
};

constexpr std::array type_names{TypeNames{ElementType::float32, nb::dtype<float>(), "float32"},
                                TypeNames{ElementType::int32, nb::dtype<std::int32_t>(), "int32"},
                                TypeNames{ElementType::uint8, nb::dtype<std::uint8_t>(), "uint8"}};

const TypeNames& type_of(const DeviceArray& array) {
  return *std::ranges::find(type_names, array.type, &TypeNames::type);
}

std::vector<std::int64_t> dense_strides(const std::vector<std::int64_t>& shape) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

template <typename Managed>
nb::object export_as(const Tensor& source) {
  struct Export {
    Managed managed;
    Tensor kept;
    std::vector<std::int64_t> shape, strides;
  };
  const DeviceArray& array = *source.array;
  auto* own = new Export{{}, source, array.shape, dense_strides(array.shape)};
  own->managed.tensor = {
      .data = array.data.get(),
      .device = {array.gpu ? nb::device::cuda::value : nb::device::cpu::value, array.gpu.value_or(0)},
      .ndim = static_cast<std::int32_t>(array.shape.size()),
      .dtype = type_of(array).dlpack,
      .shape = own->shape.data(),
      .strides = own->strides.data()};
  own->managed.context = own;
  own->managed.deleter = [](Managed* managed) { delete static_cast<Export*>(managed->context); };
  // A consumer renames the capsule, and then calls the deleter itself.
  return nb::steal(PyCapsule_New(&own->managed, Managed::capsule_name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::capsule_name) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::capsule_name));
    unused->deleter(unused);
  }));
}

}  // namespace

Tensor::Tensor(DeviceArray owned) : array(owned_by_this_process(std::move(owned))) {}

DeviceArray borrow(const nb::ndarray<>& tensor, const std::string& argument) {
  const bool on_gpu = tensor.device_type() == nb::device::cuda::value;
  if (!on_gpu && tensor.device_type() != nb::device::cpu::value)
    refuse(argument + " is neither on the CPU nor on a GPU");
  const auto* type = std::ranges::find(type_names, tensor.dtype(), &TypeNames::dlpack);
  if (type == type_names.end()) refuse(argument + " is none of float32, int32 and uint8");
  const std::vector<std::int64_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  const std::vector<std::int64_t> strides = dense_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && tensor.stride(axis) != strides[axis]) refuse(argument + " is not contiguous");
  }
  return {.data = {tensor.data(), [](void*) {}},
          .gpu = on_gpu ? std::optional(tensor.device_id()) : std::nullopt,
          .type = type->type,
          .shape = shape};
}

void bind_tensors(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def("shape", [](const Tensor& tensor) { return tensor.array->shape; })
      .def("dtype", [](const Tensor& tensor) { return type_of(*tensor.array).numpy; })
      .def("gpu", [](const Tensor& tensor) { return tensor.array->gpu; })
      .def("address", [](const Tensor& tensor) { return reinterpret_cast<std::uintptr_t>(tensor.array->data.get()); })
      .def("capsule",
           [](const Tensor& tensor, bool versioned) {
             return versioned ? export_as<VersionedTensor>(tensor) : export_as<LegacyTensor>(tensor);
           })
      .def(
          "copy_to", [](const Tensor& tensor, const nb::ndarray<>& host) { tensor.array->copy_to_host(host.data()); },
          nb::call_guard<ReleasedGil>());
}

}  // namespace warpath::python
