@echo off
rem Drop one or more .map, .rmf or .jmf files on this file to compile them. Set flags here.
setlocal
set CSG_FLAGS=
set BSP_FLAGS=
set VIS_FLAGS=
set RAD_FLAGS=-extra

set "TOOLS=%~dp0"
set RESULT=0
if not "%~1"=="" goto next
echo Drop a .map, .rmf or .jmf file on compile.bat.
set RESULT=1
goto finish

:next
"%TOOLS%csg.exe" %CSG_FLAGS% "%~1"
if errorlevel 1 goto failed
"%TOOLS%bsp.exe" %BSP_FLAGS% "%~1"
if errorlevel 1 goto failed
"%TOOLS%vis.exe" %VIS_FLAGS% "%~1"
if errorlevel 1 goto failed
"%TOOLS%rad.exe" %RAD_FLAGS% "%~1"
if not errorlevel 1 goto more

:failed
set RESULT=1

:more
shift
if not "%~1"=="" goto next

:finish
rem Keeps the window open to be read, except in CI.
if not defined CI pause
exit /b %RESULT%
