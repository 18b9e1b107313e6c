// Shows the host's OpenCL device as the GPU that MOCK_GPU names, MOCK_GPU_COUNT times over.
//   nvidia     clEnqueueFillBuffer leaves error -9999 from 2^31 bytes on (inducer/pyopencl, issue
//              395). It has no OpenCL C 2.0.
//   mi300a     Has neither the UUID nor the Khronos bus query, and its topology has no PCI domain
//              (ROCm/clr, rocdevice.cpp and issue 106). It lacks cl_khr_subgroup_shuffle.
//   intel_max  Has sub-groups of 16 and 32, and matrix engines (Intel's oneAPI optimisation guide).
// New memory is not zero. Each build appends its options to the file `options`. The host cannot run
// a kernel that shuffles, so that is saved as `shuffles.cl` and `shuffles.options`, and the program
// ends with status 42.
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

std::string setting(const char* name, const char* if_unset = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : if_unset;
}

bool is(const char* gpu) { return setting("MOCK_GPU") == gpu; }

std::string extensions() {
  const std::string common = "cl_khr_fp64 cl_khr_int64_base_atomics ";
  if (is("nvidia")) return common + "cl_khr_device_uuid cl_nv_device_attribute_query";
  if (is("mi300a")) return common + "cl_amd_device_attribute_query cl_khr_subgroups";
  return common +
         "cl_intel_subgroups cl_intel_required_subgroup_size cl_khr_subgroup_shuffle "
         "cl_intel_subgroup_matrix_multiply_accumulate cl_khr_device_uuid";
}

// Where a query's answer goes.
struct Reply {
  std::size_t room;
  void* place;
  std::size_t* size;

  [[nodiscard]] cl_int with_bytes(const void* bytes, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (place == nullptr) return CL_SUCCESS;
    if (room < count) return CL_INVALID_VALUE;
    std::memcpy(place, bytes, count);
    return CL_SUCCESS;
  }

  template <class T>
  [[nodiscard]] cl_int with(const T& value) const {
    return with_bytes(&value, sizeof value);
  }
};

std::string last_source;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type /*type*/, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  cl_device_id host = nullptr;
  const cl_int status = REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &host, nullptr);
  const auto shown = static_cast<cl_uint>(std::stoi(setting("MOCK_GPU_COUNT", "1")));
  if (count != nullptr) *count = shown;
  if (devices != nullptr) std::fill_n(devices, std::min(room, shown), host);
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, std::size_t room, void* place,
                       std::size_t* size) {
  const Reply reply{room, place, size};
  switch (query) {
    case CL_DEVICE_TYPE:
      return reply.with(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_EXTENSIONS:
      return reply.with_bytes(extensions().c_str(), extensions().size() + 1);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply.with(cl_ulong{std::stoul(setting("MOCK_GPU_BYTES", "8000000000"))});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return reply.with(cl_ulong{is("nvidia") ? 48U << 10 : 64U << 10});
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return reply.with(cl_device_fp_config{CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN |
                                            CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT});
    case CL_DEVICE_UUID_KHR:
      return is("mi300a") ? CL_INVALID_VALUE : reply.with(std::array<cl_uchar, 16>{0xab, 0xcd});
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return CL_INVALID_VALUE;
    case 0x4037:  // AMD's topology: PCIe, and at the end bus 2, device 0 and function 0
      return reply.with(std::array<cl_uint, 6>{1, 0, 0, 0, 0, 0x0200});
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
      return reply.with(cl_uint{64});
    case CL_DEVICE_WARP_SIZE_NV:
      return reply.with(cl_uint{32});
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      return reply.with(std::array<std::size_t, 2>{16, 32});
    default:
      return REAL(clGetDeviceInfo)(device, query, room, place, size);
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info query, std::size_t room, void* place,
                                std::size_t* size) {
  if (query == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    return Reply{room, place, size}.with(std::size_t{is("mi300a") ? 64U : 32U});
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, query, room, place, size);
}

// Fills the ends of a buffer, which is as much as tests read of a large one.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                      cl_int* status) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
  if (buffer == nullptr || host != nullptr) return buffer;
  cl_device_id device = nullptr;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), static_cast<void*>(&device),
                   nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const cl_uchar unset = 0xff;
  const std::size_t part = std::min(bytes, std::size_t{1} << 22);
  for (const std::size_t offset : {std::size_t{0}, bytes - part})
    REAL(clEnqueueFillBuffer)(queue, buffer, &unset, 1, offset, part, 0, nullptr, nullptr);
  clFinish(queue);
  clReleaseCommandQueue(queue);
  return buffer;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           std::size_t pattern_bytes, std::size_t offset, std::size_t bytes,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  if (is("nvidia") && offset + bytes >= std::size_t{1} << 31) return -9999;
  return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_bytes, offset, bytes, wait_count,
                                   waits, event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint /*count*/, const char** texts,
                                     const std::size_t* /*lengths*/, cl_int* status) {
  last_source = texts[0];
  std::string source = last_source;
  const std::string question = "__has_builtin(__builtin_amdgcn_ds_bpermute)";
  if (const std::size_t at = source.find(question); is("mi300a") && at != std::string::npos)
    source.replace(at, question.size(), "1");
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* given, void (*notify)(cl_program, void*), void* data) {
  const std::string options = given != nullptr ? given : "";
  std::ofstream("options", std::ios::app) << options << '\n';
  if (is("nvidia") && options.find("-cl-std=CL2.0") != std::string::npos)
    return CL_INVALID_BUILD_OPTIONS;
  if (options.find("TERCET_WARP_WIDTH") != std::string::npos) {
    std::ofstream("shuffles.cl") << last_source;
    std::ofstream("shuffles.options") << options;
    std::_Exit(42);
  }
  return REAL(clBuildProgram)(program, count, devices, given, notify, data);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
