// Hdf5File for a build without HDF5, in which none can be opened.
#include "common/io/hdf5_file.h"

namespace tercet {
namespace {

[[noreturn]] void refuse() { throw Hdf5Error("this build has no HDF5"); }

}  // namespace

bool hdf5_is_built_in() { return false; }
void create_hdf5_file(const std::filesystem::path&) { refuse(); }

struct Hdf5File::Handles {};

Hdf5File::Hdf5File(const std::filesystem::path& /*path*/, Access /*access*/) { refuse(); }
Hdf5File::~Hdf5File() = default;
void Hdf5File::add_attribute(const std::string&, const Attribute&) { refuse(); }
void Hdf5File::add_array(const std::string&, const ArrayShape&, Stored) { refuse(); }
void Hdf5File::write(Slab, std::span<const double>) { refuse(); }
void Hdf5File::close() { refuse(); }
Attributes Hdf5File::attributes() const { refuse(); }
std::map<std::string, ArrayShape> Hdf5File::arrays() const { refuse(); }
void Hdf5File::read(const std::string&, Slab, std::span<double>) const { refuse(); }

}  // namespace tercet
