@echo off
rem Installs Python if need be, then logit_xl, its Start menu entry and its add-ins, for this user only.
rem No administrator is needed.
setlocal
set "PROJECT=%~dp0.."
set "ENVIRONMENT=%LOCALAPPDATA%\logit_xl\python"
set "PYTHON=%LOCALAPPDATA%\Programs\Python\Python312\python.exe"
set "APP="

if not exist "%PROJECT%\pyproject.toml" goto not_unzipped
if exist "%PYTHON%" goto have_python

echo Installing Python...
winget install --exact --id Python.Python.3.12 --source winget --scope user --architecture x64 --silent --force
if not exist "%PYTHON%" goto no_python

:have_python
echo Installing logit_xl. This takes a few minutes. Keep Excel and LibreOffice closed.
"%PYTHON%" -I -m venv "%ENVIRONMENT%"
if errorlevel 1 goto failed
"%ENVIRONMENT%\Scripts\python.exe" -I -m pip install --disable-pip-version-check "%PROJECT%"
if errorlevel 1 goto failed
rem The entry is made by itself first, so that every ending below knows whether there is one.
"%ENVIRONMENT%\Scripts\python.exe" -I -m logit_xl install menu >nul 2>&1
if not errorlevel 1 set "APP=The app is ready. To open it, press the Windows key, type logit_xl and press Enter."
"%ENVIRONMENT%\Scripts\python.exe" -I -m logit_xl install
if errorlevel 1 goto failed
"%ENVIRONMENT%\Scripts\python.exe" -I -m logit_xl doctor
if errorlevel 1 goto check_failed
echo Set-up is finished.
if defined APP echo %APP%
pause
exit /b 0

:check_failed
echo logit_xl is installed, but a check failed. The line that starts with FAIL says why.
if defined APP echo %APP%
pause
exit /b 1

:not_unzipped
echo Unzip the whole download first: right-click it and choose Extract All. Then run this file from there.
goto failed

:no_python
echo Python could not be installed. Install Python 3.12 from python.org with "Install Now", and run this again.

:failed
echo Set-up did not finish. The lines above say why.
if defined APP echo %APP%
pause
exit /b 1
