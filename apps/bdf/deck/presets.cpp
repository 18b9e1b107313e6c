#include "apps/bdf/deck/presets.h"

namespace tercet::bdf {
namespace {

constexpr std::string_view taylor_green = R"toml(
mesh = {elements = [8, 8, 8], lower = ["-pi", "-pi", "-pi"], upper = ["pi", "pi", "pi"]}
fluid.kinematic_viscosity = 6.25e-4
scalar.enabled = true
time = {dt = 0.01, steps = 50}
initial.velocity = ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
initial.scalar = "cos(x)*cos(y)*cos(z)"
)toml";

// Walsh (1992): decaying eddies, carried by a mean flow.
constexpr std::string_view walsh = R"toml(
mesh = {elements = [8, 8, 1], upper = ["2*pi", "2*pi", 1]}
fluid.kinematic_viscosity = 0.05
time = {dt = 1e-4, steps = 20}
solver.pressure_tolerance = 1e-13
[define]
Ux = 1
Uy = 0.3
X = "x - Ux*t"
Y = "y - Uy*t"
decay = "exp(-25*nu*t)"
psi = "decay*(sin(3*X)*sin(4*Y)/4 - sin(5*Y)/5 - cos(5*X)/5)"
psi_x = "decay*(0.75*cos(3*X)*sin(4*Y) + sin(5*X))"
psi_y = "decay*(sin(3*X)*cos(4*Y) - cos(5*Y))"
[exact]
velocity = ["Ux + psi_y", "Uy - psi_x", 0]
pressure = "-rho*(psi_x^2 + psi_y^2 + 25*psi^2)/2"
scalar = 0
)toml";

// Ethier and Steinman (1994), carried by a mean flow.
constexpr std::string_view ethier = R"toml(
mesh = {elements = [2, 2, 2], lower = [-1, -1, -1], boundary = ["dirichlet", "dirichlet", "dirichlet"]}
fluid.kinematic_viscosity = 0.1
time = {dt = 5e-4, steps = 20}
solver.pressure_tolerance = 1e-13
[define]
a = "pi/4"
d = "pi/2"
Ux = 0.5
Uy = 0.1
Uz = 0.2
X = "x - Ux*t"
Y = "y - Uy*t"
Z = "z - Uz*t"
amplitude = "-a*exp(-nu*d^2*t)"
vx = "amplitude*(exp(a*X)*sin(a*Y + d*Z) + exp(a*Z)*cos(a*X + d*Y))"
vy = "amplitude*(exp(a*Y)*sin(a*Z + d*X) + exp(a*X)*cos(a*Y + d*Z))"
vz = "amplitude*(exp(a*Z)*sin(a*X + d*Y) + exp(a*Y)*cos(a*Z + d*X))"
[exact]
velocity = ["Ux + vx", "Uy + vy", "Uz + vz"]
pressure = "-rho*(vx^2 + vy^2 + vz^2)/2"
scalar = 0
)toml";

// A scalar wave that a shear flow tilts.
constexpr std::string_view kelvin = R"toml(
mesh = {elements = [2, 2, 2], lower = [-1, -1, -1], boundary = ["periodic", "dirichlet", "periodic"]}
fluid.kinematic_viscosity = 0.02
scalar = {enabled = true, diffusivity = 0.01}
time = {dt = 5e-4, steps = 20}
solver.pressure_tolerance = 1e-13
[exact]
velocity = ["y", 0, 0.5]
pressure = 0
scalar = "cos(pi*(x + (0.5 - t)*y + z - t/2))*exp(-kappa*pi^2*(9*t/4 - t^2/2 + t^3/3))"
)toml";

// A force keeps the Taylor-Green vortex in shape, while its amplitude oscillates.
constexpr std::string_view forced = R"toml(
mesh = {elements = [2, 2, 2], lower = ["-pi", "-pi", "-pi"], upper = ["pi", "pi", "pi"]}
time = {dt = 1e-3, steps = 20}
solver.pressure_tolerance = 1e-13
[define]
phi = "cos(2*t)"
gain = "-2*sin(2*t) + 3*nu*phi"
u0 = "sin(x)*cos(y)*cos(z)"
v0 = "-cos(x)*sin(y)*cos(z)"
[fluid]
kinematic_viscosity = 0.05
force = ["gain*u0 + phi^2/8*sin(2*x)*cos(2*z)",
         "gain*v0 + phi^2/8*sin(2*y)*cos(2*z)",
         "-phi^2/8*(cos(2*x) + cos(2*y))*sin(2*z)"]
[exact]
velocity = ["phi*u0", "phi*v0", 0]
pressure = "rho*phi^2*(cos(2*x) + cos(2*y))*(cos(2*z) + 2)/16"
scalar = 0
)toml";

// Fluid at rest in the unit box.
constexpr std::string_view custom = R"toml(
mesh.elements = [4, 4, 4]
fluid.kinematic_viscosity = 0.01
time.steps = 100
)toml";

}  // namespace

const std::array<std::string_view, case_names.size()> case_decks{taylor_green, walsh,  ethier,
                                                                 kelvin,       forced, custom};

// Kershaw (1981), in the form of CEED's bake-off problems.
const std::string_view kershaw_deck = R"toml(
[define]
eps = 0.3
blend = "x < 1/6 ? 0 : x < 2/6 ? 6*x - 1 : x < 4/6 ? 2 - 3*x : x < 5/6 ? 6*x - 4 : 1"
right_y = "y < 0.5 ? (2 - eps)*y : 1 + eps*(y - 1)"
right_z = "z < 0.5 ? (2 - eps)*z : 1 + eps*(z - 1)"
left_y = "y < 0.5 ? eps*y : 1 + (2 - eps)*(y - 1)"
left_z = "z < 0.5 ? eps*z : 1 + (2 - eps)*(z - 1)"
[mesh]
elements = [6, 6, 6]
map = ["x - 0.5", "left_y + blend*(right_y - left_y) - 0.5", "left_z + blend*(right_z - left_z) - 0.5"]
)toml";

}  // namespace tercet::bdf
