// An artery along +z with a smooth narrowing, in centimetres. docs/tutorials/vessel.md runs it.
//   gmsh -3 stenosis.geo -o stenosis.msh
// Change a parameter with, for example: -setnumber narrowing 0.5
SetFactory("OpenCASCADE");
DefineConstant[
  R = 0.2,          // the radius of the healthy vessel
  L = 2.4,          // its length
  throat = 0.9,     // where it is narrowest
  reach = 0.4,      // of the narrowing, to each side of the throat
  narrowing = 0.3,  // the share of the radius that is lost there
  h = 0.04          // the size of a tetrahedron, which is half of that at the throat
];

// Half of a cut along the axis, which is then turned about it.
Point(1) = {0, 0, 0}; Point(2) = {R, 0, 0};
Point(3) = {R, 0, L}; Point(4) = {0, 0, L};
For k In {0 : 20}
  s = k/10 - 1;
  Point(10 + k) = {R*(1 - narrowing*Cos(Pi*s/2)^2), 0, throat + reach*s};
EndFor
Line(1) = {1, 2}; Line(2) = {2, 10}; Spline(3) = {10 : 30};
Line(4) = {30, 3}; Line(5) = {3, 4}; Line(6) = {4, 1};
Curve Loop(1) = {1 : 6}; Plane Surface(1) = {1};
Extrude {{0, 0, 1}, {0, 0, 0}, 2*Pi} { Surface{1}; }
Delete { Surface{1}; }

e = 1e-4;
inlet[] = Surface In BoundingBox{-2*R, -2*R, -e, 2*R, 2*R, e};
outlet[] = Surface In BoundingBox{-2*R, -2*R, L - e, 2*R, 2*R, L + e};
wall[] = Surface{:};
wall[] -= {inlet[], outlet[]};
Physical Surface("inlet") = inlet[];
Physical Surface("outlet") = outlet[];
Physical Surface("wall") = wall[];
Physical Volume("fluid") = Volume{:};

Field[1] = MathEval;
Field[1].F = Sprintf("%g*(1 - 0.5/exp(((z - %g)/%g)^2))", h, throat, reach);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.5;
