// A quarter of the ring between radii 1 and 2, in two quadrangles, or in two periodic layers of
// hexahedra. Gmsh 4.8.4 wrote each by `gmsh -3 sector.geo -o sector_NAME.msh` with:
//   hex8_22          -format msh22
//   hex20_22_binary  -format msh22 -bin -order 2 -setnumber incomplete 1
//   hex27_41         -format msh41 -order 2
//   hex27_41_binary  -format msh41 -bin -order 2
//   unnamed_ends     -format msh41 -setnumber name_ends 0
//   quad8_22         -format msh22 -order 2 -setnumber incomplete 1 -setnumber plane 1
//   quad9_41         -format msh41 -order 2 -setnumber plane 1
DefineConstant[plane = 0, incomplete = 0, name_ends = 1];
Mesh.SecondOrderIncomplete = incomplete;
Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
Point(3) = {2, 0, 0};
Point(4) = {0, 2, 0};
Point(5) = {0, 1, 0};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {4, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 2;
Transfinite Curve{2, 4} = 3;
Transfinite Surface{1};
Recombine Surface{1};
If (plane)
  Physical Curve("cuts") = {1, 3};
  Physical Curve("walls") = {2, 4};
  Physical Surface("fluid") = {1};
Else
  made[] = Extrude {0, 0, 1} { Surface{1}; };
  Transfinite Curve{6, 8} = 2;
  Transfinite Curve{7, 9, 11, 12, 16, 20} = 3;
  Transfinite Surface{:};
  Recombine Surface{:};
  Transfinite Volume{made[1]};
  Periodic Surface{made[0]} = {1} Translate{0, 0, 1};
  Physical Surface("cuts") = {made[2], made[4]};
  Physical Surface("walls") = {made[3], made[5]};
  If (name_ends)
    Physical Surface("low") = {1};
    Physical Surface("high") = {made[0]};
  EndIf
  Physical Volume("fluid") = {made[1]};
EndIf
