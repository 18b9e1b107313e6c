// Straight pipe along +z, of radius 0.5, with a graded boundary layer of prisms.
//   gmsh -3 pipe_layers.geo -format msh41 -bin -o pipe_layers.msh
// Change a parameter with, for example: -setnumber first 0.005
DefineConstant[
  L = 1,         // the length
  h = 0.14,      // the size of the core's tetrahedra
  first = 0.01,  // the thickness of the layer at the wall
  layers = 6,
  growth = 1.36, // of the thickness from one layer to the next
  around = 32,   // edges round the wall, a multiple of 4
  along = Ceil(L / (1.5 * h))  // edges along it
];
R = 0.5;

depth = 0;
For k In {0 : layers - 1}
  depth += first * growth^k;
  depths[k] = -depth;
  ones[k] = 1;
EndFor
If (depth > 0.8 * R)
  Error("The layers are %g deep, which leaves no core: lower first, layers or growth", depth);
  Abort;
EndIf

Point(1) = {0, 0, 0};
Point(2) = {R, 0, 0};  Point(3) = {0, R, 0};
Point(4) = {-R, 0, 0}; Point(5) = {0, -R, 0};
Circle(1) = {2, 1, 3}; Circle(2) = {3, 1, 4};
Circle(3) = {4, 1, 5}; Circle(4) = {5, 1, 2};
Transfinite Curve{1 : 4} = around / 4 + 1;
tube[] = Extrude {0, 0, L} { Curve{1 : 4}; Layers{along}; };
wall[] = tube[{1 : 13 : 4}];

// Each quarter gives its inner surface, its volume, and then its sides, from the inlet's on.
shell[] = Extrude { Surface{wall[]}; Layers{ones[], depths[]}; Recombine; };
For k In {0 : 3}
  edges[] = Boundary{ Surface{shell[6 * k]}; };
  inlet_rim[k] = edges[0];
  outlet_rim[k] = edges[2];
EndFor
inlet = news;  Curve Loop(inlet) = inlet_rim[];   Plane Surface(inlet) = {inlet};
outlet = news; Curve Loop(outlet) = outlet_rim[]; Plane Surface(outlet) = {outlet};
core = newv;
Surface Loop(core) = {inlet, outlet, shell[{0 : 18 : 6}]};
Volume(core) = {core};

Physical Surface("inlet", 1) = {inlet, shell[{2 : 20 : 6}]};
Physical Surface("outlet", 2) = {outlet, shell[{4 : 22 : 6}]};
Physical Surface("wall", 3) = wall[];
Physical Volume("fluid", 4) = {core, shell[{1 : 19 : 6}]};
Mesh.MeshSizeMax = h;
Mesh.Optimize = 1;
Mesh.OptimizeThreshold = 0.5;
