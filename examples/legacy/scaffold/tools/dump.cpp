// Prints every grade as a line of JSON, in N and mm. The arguments are thicknesses at which to look up Fy.
#include "stdafx.h"
#include <cstdio>
#include <cstdlib>
#include "DBLib.h"
#include "DgnDataCtrl.h"
#include "MatlDB.h"

static bool s_bFailed = false;

void ReportAssert(const char* pszFile, int nLine)
{
	std::fprintf(stderr, "%s:%d: assertion failed\n", pszFile, nLine);
	s_bFailed = true;
}

const char* _LS(int nStringId)
{
	// A switch, so that two strings with the same id do not compile.
	switch (nStringId)
	{
#include "string_table.inc"
	default: ASSERT(FALSE); return "";
	}
}

static void PrintText(const char* pszKey, CString str)
{
	std::printf("\"%s\":\"", pszKey);
	for (const char* p = str.psz; *p; p++) std::printf(*p == '"' || *p == '\\' ? "\\%c" : "%c", *p);
	std::printf("\",");
}

static void PrintBase(const char* pszKind, const T_MATL_BASE& Matl, CString strDefault)
{
	std::printf("{");
	PrintText("kind", pszKind);
	PrintText("standard", Matl.CodeName);
	PrintText("grade", Matl.MatlName);
	PrintText("default", strDefault);
	std::printf("\"E\":%.10g,\"nu\":%.10g,\"alpha\":%.10g,\"W\":%.10g,", Matl.Elast, Matl.Poisson, Matl.Thermal, Matl.Density);
}

static void PrintSteel(CMatlDB& Database, CString strCode, int nThicknesses, char** ppszThickness)
{
	CString strDefault;
	CDgnDataCtrl Design;
	T_FY_UNITPARAM UnitParam;
	T_MATL_LIST_STEEL_LIST aSteel;
	ASSERT(CDBLib().GetDefaultStlMatl(strCode, strDefault));
	ASSERT(Database.MakeMatlData(strCode, T_UNIT_INDEX(), aSteel));
	for (T_MATL_LIST_STEEL& Steel : aSteel)
	{
		ASSERT(Steel.CodeName == strCode);
		PrintBase("steel", Steel, strDefault);
		std::printf("\"Fu\":%.10g,\"bands\":%d,\"slots\":[", Steel.S_Fu, Design.GetChkKindStlMatl(strCode));
		for (int i = 0; i < EN_FY_THK_NUM; i++) std::printf(i ? ",%.10g" : "%.10g", Steel.S_Fy[i]);
		std::printf("],\"Fy\":[");
		for (int i = 0; i < nThicknesses; i++)
		{
			const double dThickness = std::atof(ppszThickness[i]);
			std::printf(i ? ",%.10g" : "%.10g", Design.Get_FyByThick_Code(strCode, Steel.MatlName, dThickness, UnitParam, Steel.S_Fy));
		}
		std::printf("]}\n");
	}
}

static void PrintConcrete(CMatlDB& Database, CString strCode)
{
	CString strDefault;
	T_MATL_LIST_CONC_LIST aConc;
	ASSERT(CDBLib().GetDefaultConMatl(strCode, strDefault));
	ASSERT(Database.MakeConcData(strCode, aConc));
	for (const T_MATL_LIST_CONC& Conc : aConc)
	{
		ASSERT(Conc.CodeName == strCode);
		PrintBase("concrete", Conc, strDefault);
		std::printf("\"fck\":%.10g}\n", Conc.C_fck);
	}
}

int main(int argc, char** argv)
{
	static CMatlDB Database;
	Database.MakeMatlData_MatlType();
	for (CString strCode : Database.m_SteelCodes) PrintSteel(Database, strCode, argc - 1, argv + 1);
	for (CString strCode : Database.m_ConcCodes) PrintConcrete(Database, strCode);
	return s_bFailed ? 1 : 0;
}
