"""Every sector's and sub-sector's name in BPS's Indonesian and in English, in BPS's order."""

from typing import NamedTuple

from denyut.sectors import NAMES


class Name(NamedTuple):
    official: str
    short: str
    """In Indonesian too, for where there is little room."""
    english: str


# Code | BPS's name | a short name, if that is long | English, for a sub-sector
_TABLE = """
A | Pertanian, Kehutanan, dan Perikanan | Pertanian |
A1 | Pertanian, Peternakan, Perburuan dan Jasa Pertanian | Pertanian dan peternakan | Farming
A1a | Tanaman Pangan | | Food crops
A1b | Tanaman Hortikultura | | Horticulture
A1c | Tanaman Perkebunan | | Plantations
A1d | Peternakan | | Livestock
A1e | Jasa Pertanian dan Perburuan | Jasa pertanian | Farm services
A2 | Kehutanan dan Penebangan Kayu | Kehutanan | Forestry
A3 | Perikanan | | Fishing
B | Pertambangan dan Penggalian | Pertambangan |
B1 | Pertambangan Minyak, Gas dan Panas Bumi | Migas, panas bumi | Oil, gas, geothermal
B2 | Pertambangan Batubara dan Lignit | Batubara | Coal
B3 | Pertambangan Bijih Logam | Bijih logam | Metal ores
B4 | Pertambangan dan Penggalian Lainnya | Penggalian lainnya | Other mining
C | Industri Pengolahan | Industri |
C1 | Industri Batubara dan Pengilangan Migas | Pengilangan | Refining
C2 | Industri Makanan dan Minuman | Makanan, minuman | Food and drink
C3 | Industri Pengolahan Tembakau | Tembakau | Tobacco
C4 | Industri Tekstil dan Pakaian Jadi | Tekstil, pakaian | Textiles, clothing
C5 | Industri Kulit, Barang dari Kulit dan Alas Kaki | Kulit, alas kaki | Leather, footwear
C6 | Industri Kayu, Barang dari Kayu dan Gabus, dan Barang Anyaman | Kayu | Wood goods
C7 | Industri Kertas, Percetakan dan Reproduksi Media Rekaman | Kertas, cetak | Paper, printing
C8 | Industri Kimia, Farmasi dan Obat Tradisional | Kimia, farmasi | Chemicals, drugs
C9 | Industri Karet, Barang dari Karet dan Plastik | Karet, plastik | Rubber, plastics
C10 | Industri Barang Galian bukan Logam | Semen, kaca, keramik | Cement, glass, ceramics
C11 | Industri Logam Dasar | Logam dasar | Basic metals
C12 | Industri Barang Logam, Komputer, Elektronik dan Peralatan Listrik | Elektronik | Electronics
C13 | Industri Mesin dan Perlengkapan | Mesin | Machinery
C14 | Industri Alat Angkutan | Alat angkutan | Vehicles
C15 | Industri Furnitur | Furnitur | Furniture
C16 | Industri Pengolahan Lainnya, Reparasi dan Pemasangan Mesin | Industri lainnya | Other goods
D | Pengadaan Listrik dan Gas | Listrik, gas |
D1 | Ketenagalistrikan | | Electricity
D2 | Pengadaan Gas dan Produksi Es | Gas | Gas supply
E | Pengadaan Air, Pengelolaan Sampah, Limbah dan Daur Ulang | Air, sampah |
F | Konstruksi | |
G | Perdagangan Besar dan Eceran; Reparasi Mobil dan Sepeda Motor | Perdagangan |
G1 | Perdagangan Mobil, Sepeda Motor dan Reparasinya | Mobil, sepeda motor | Cars, motorcycles
G2 | Perdagangan Besar dan Eceran, Bukan Mobil dan Sepeda Motor | Grosir, eceran | Wholesale, retail
H | Transportasi dan Pergudangan | Transportasi |
H1 | Angkutan Rel | | Rail
H2 | Angkutan Darat | | Road
H3 | Angkutan Laut | | Sea
H4 | Angkutan Sungai, Danau dan Penyeberangan | Penyeberangan | River and ferry
H5 | Angkutan Udara | | Air
H6 | Pergudangan dan Jasa Penunjang Angkutan; Pos dan Kurir | Gudang, kurir | Storage, ports, post
I | Penyediaan Akomodasi dan Makan Minum | Hotel, restoran |
I1 | Penyediaan Akomodasi | Akomodasi | Accommodation
I2 | Penyediaan Makan Minum | Makan minum | Food service
J | Informasi dan Komunikasi | Komunikasi |
K | Jasa Keuangan dan Asuransi | Keuangan |
K1 | Jasa Perantara Keuangan | Bank | Banks
K2 | Asuransi dan Dana Pensiun | Asuransi | Insurance, pensions
K3 | Jasa Keuangan Lainnya | Pembiayaan | Other finance
K4 | Jasa Penunjang Keuangan | Penunjang keuangan | Exchanges, brokers
L | Real Estat | Real estat |
MN | Jasa Perusahaan | Jasa perusahaan |
O | Administrasi Pemerintahan, Pertahanan dan Jaminan Sosial Wajib | Pemerintahan |
P | Jasa Pendidikan | Pendidikan |
Q | Jasa Kesehatan dan Kegiatan Sosial | Kesehatan |
RSTU | Jasa Lainnya | Jasa lainnya |
ALL | Perekonomian secara umum | Ekonomi umum |
GDP | Produk Domestik Bruto | Total tertimbang |
"""

SECTOR_NAMES = {
    code: Name(official, short or official, english or NAMES[code])
    for line in _TABLE.strip().splitlines()
    for code, official, short, english in [map(str.strip, line.split("|"))]
}
