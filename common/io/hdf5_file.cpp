#include "common/io/hdf5_file.h"

#include <hdf5.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace tercet {
namespace {

// The system's reason if it gave one, or else the library's most specific.
std::string last_failure() {
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO) {
    return std::strerror(errno);
  }
  std::string cause = "HDF5 failed";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

template <class Result>
Result checked(Result result) {
  if (result < 0) throw Hdf5Error(last_failure());
  errno = 0;
  return result;
}

// Any of the library's objects.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  ~Handle() { H5Idec_ref(id_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

// The file format of HDF5 1.8 is the oldest whose own records carry checksums. Without spare room
// in the file, every byte is under one of those or under ours.
hid_t make_access_list() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t list = checked(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_libver_bounds(list, H5F_LIBVER_V18, H5F_LIBVER_V18));
  checked(H5Pset_meta_block_size(list, 0));
  checked(H5Pset_small_data_block_size(list, 0));
  // Many cluster file systems have no locks.
#if H5_VERS_MAJOR == 1 && H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);  // the only way in this version
#else
  checked(H5Pset_file_locking(list, false, true));
#endif
  return list;
}

ArrayShape shape_of(hid_t space) {
  std::vector<hsize_t> sizes(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

// Runs H5Dread or H5Dwrite on a slab. Transfers are independent, since collective ones can report
// success on a full disk.
template <class Call, class Value>
void transfer(const Call& call, hid_t array, Slab slab, Value* values) {
  const Handle in_file(H5Dget_space(array));
  const ArrayShape shape = shape_of(in_file);
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> count(shape.begin(), shape.end());
  start.front() = static_cast<hsize_t>(slab.first);
  count.front() = static_cast<hsize_t>(slab.end - slab.first);
  checked(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  const Handle in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  checked(call(array, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values));
}

Attribute read_attribute(hid_t file, const std::string& name) {
  const Handle attribute(H5Aopen(file, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1 ||
      H5Tis_variable_str(type) != 0) {
    throw Hdf5Error("the attribute " + name + " is neither a number nor text of fixed length");
  }
  if (H5Tget_class(type) == H5T_STRING) {
    std::string text(H5Tget_size(type), '\0');
    checked(H5Aread(attribute, type, text.data()));
    return text.substr(0, text.find_last_not_of('\0') + 1);
  }
  const auto number = [&](hid_t native, auto value) {
    checked(H5Aread(attribute, native, &value));
    return Attribute(value);
  };
  return H5Tget_class(type) == H5T_INTEGER ? number(H5T_NATIVE_INT64, Index{})
                                           : number(H5T_NATIVE_DOUBLE, 0.0);
}

template <class Info>
herr_t collect_name(hid_t /*place*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

bool hdf5_is_built_in() { return true; }

void create_hdf5_file(const std::filesystem::path& path) {
  constexpr unsigned most_listed = 1000;  // beyond this, names go into a tree with spare room
  const Handle access(make_access_list());

  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  checked(H5Pset_attr_phase_change(creation, most_listed, most_listed));
  checked(H5Pset_link_phase_change(creation, most_listed, most_listed));
  checked(H5Fclose(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access))));
}

struct Hdf5File::Handles {
  Access access;
  hid_t file;
  hid_t last_array = H5I_INVALID_HID;

  void close_last_array() {
    if (last_array >= 0) checked(H5Dclose(std::exchange(last_array, H5I_INVALID_HID)));
  }
};

Hdf5File::Hdf5File(const std::filesystem::path& path, Access access) {
  const Handle list(make_access_list());
#ifdef H5_HAVE_PARALLEL
  if (access == Access::write_together) {
    checked(H5Pset_fapl_mpio(list, MPI_COMM_WORLD, MPI_INFO_NULL));
  }
#endif
  const unsigned mode = access == Access::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  handles_ = std::make_unique<Handles>(Handles{access, checked(H5Fopen(path.c_str(), mode, list))});
}

Hdf5File::~Hdf5File() {
  if (handles_->access == Access::read) H5Fclose(handles_->file);
}

void Hdf5File::add_attribute(const std::string& name, const Attribute& value) {
  const auto add = [&](hid_t stored, hid_t native, const void* bytes) {
    const Handle scalar(H5Screate(H5S_SCALAR));
    const Handle attribute(
        H5Acreate2(handles_->file, name.c_str(), stored, scalar, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, native, bytes));
  };
  if (const auto* text = std::get_if<std::string>(&value)) {
    const Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, text->size() + 1));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    add(type, type, text->c_str());
  } else if (const auto* whole = std::get_if<Index>(&value)) {
    add(H5T_STD_I64LE, H5T_NATIVE_INT64, whole);
  } else {
    add(H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, &std::get<double>(value));
  }
}

void Hdf5File::add_array(const std::string& name, const ArrayShape& shape, Stored type) {
  handles_->close_last_array();
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(creation, false));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const hid_t stored = type == Stored::float64   ? H5T_IEEE_F64LE
                       : type == Stored::float32 ? H5T_IEEE_F32LE
                       : type == Stored::int32   ? H5T_STD_I32LE
                                                 : H5T_STD_I64LE;
  handles_->last_array = checked(
      H5Dcreate2(handles_->file, name.c_str(), stored, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

void Hdf5File::write(Slab slab, std::span<const double> values) {
  transfer(H5Dwrite, handles_->last_array, slab, values.data());
}

void Hdf5File::close() {
  handles_->close_last_array();
  checked(H5Fclose(handles_->file));
}

Attributes Hdf5File::attributes() const {
  std::vector<std::string> names;
  checked(H5Aiterate2(handles_->file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                      collect_name<H5A_info_t>, &names));
  Attributes attributes;
  for (const std::string& name : names) attributes[name] = read_attribute(handles_->file, name);
  return attributes;
}

std::map<std::string, ArrayShape> Hdf5File::arrays() const {
  std::vector<std::string> names;
  checked(H5Literate(handles_->file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                     collect_name<H5L_info_t>, &names));
  std::map<std::string, ArrayShape> shapes;
  for (const std::string& name : names) {
    const Handle array(H5Dopen2(handles_->file, name.c_str(), H5P_DEFAULT));
    shapes[name] = shape_of(Handle(H5Dget_space(array)));
    if (shapes[name].empty()) throw Hdf5Error(name + " is not an array");
  }
  return shapes;
}

void Hdf5File::read(const std::string& name, Slab slab, std::span<double> values) const {
  transfer(H5Dread, Handle(H5Dopen2(handles_->file, name.c_str(), H5P_DEFAULT)), slab,
           values.data());
}

}  // namespace tercet
